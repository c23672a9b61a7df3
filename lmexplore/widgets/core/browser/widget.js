// Python draws the parts of the page and owns the data. This file shows them, with the tab and folds that Python has.

function render({ model, el }) {
  el.innerHTML = model.get("html_frame");
  const root = el.firstElementChild;
  const dropStaleTip = followTokens(root);
  const live = liveRows(showBusy);
  const kernel = connect(model, el, +root.dataset.mostSent, draw, showBusy);
  const currentTab = () => root.querySelector("[role=tab][aria-selected=true]")?.dataset.tab;

  function actionOf(control, name) {
    const { section, owner } = control.closest("[data-section], [data-owner]")?.dataset ?? {};
    return `${section ?? owner ?? currentTab()}.${name}`;
  }
  const controls = useControls(root, kernel, actionOf);
  const stopTextBox = useTextBox(root, kernel, live);

  function showBusy() {
    root.ariaBusy = !kernel.gone() && (kernel.waiting() || live.busy() || model.get("working"));
  }

  const parts = () => [...root.querySelectorAll("[data-part]")];
  const drawn = new WeakMap();
  function draw() {
    for (let pass = 0; pass < 2; pass++) {
      parts().forEach(drawPart); // twice, since a tab may hold a part of its own
    }
    dropStaleTip();
    // What the user has just done stays as it is until Python has answered.
    if (!kernel.waiting()) showFolds(), controls.showState();
    showTab(kernel.waiting() ? currentTab() : model.get("tab"));
    countSettings(root);
    showSelectedCell();
    showBusy();
    if (kernel.gone()) showGone();
  }

  // The tokens of live rows are drawn by lines.js, since parsing them all would take longer than everything else.
  function drawPart(part) {
    const html = model.get(`html_${part.dataset.part}`) ?? "", edits = model.get(`edits_${part.dataset.part}`) ?? [];
    const last = drawn.get(part);
    if (last?.html === html && last.edits === edits) return;
    const base = last?.html === html ? last.base : regionsOf(html);
    drawn.set(part, { html, edits, base });
    const { around, rows } = applyEdits(base, edits);
    morph(part, around);
    if (rows.length) part.querySelectorAll("[data-wrap]").forEach((row, at) => live.show(row, rows[at]));
  }

  // A cell that was chosen from outside the grid may lie beyond its edge. Only the grid scrolls, and only once.
  let shownCell = "";
  function showSelectedCell() {
    const cell = root.querySelector(".lmx-batch .lmx-selected"), name = cell && `${cell.dataset.row} ${cell.dataset.column}`;
    if (!cell?.offsetWidth || name === shownCell) return;
    shownCell = name;
    const grid = cell.closest(".lmx-batch"), at = cell.getBoundingClientRect(), view = grid.getBoundingClientRect();
    if (at.left < view.left || at.right > view.right) grid.scrollLeft += at.left - view.left - view.width / 2;
  }

  // The tabs can still be read.
  function showGone() {
    root.querySelector(".lmx-gone").hidden = false;
    root.dataset.gone = "";
    for (const control of root.querySelectorAll("input, select, textarea, button:not([role=tab], [data-copy])")) control.disabled = true;
  }

  function showTab(name) {
    for (const tab of root.querySelectorAll("[role=tab]")) {
      tab.ariaSelected = tab.dataset.tab === name;
      tab.tabIndex = tab.dataset.tab === name ? 0 : -1;
    }
    for (const each of root.querySelectorAll("[data-for]")) each.toggleAttribute("hidden", each.dataset.for !== name);
  }

  function openTab(tab) {
    showTab(tab.dataset.tab);
    tab.focus();
    kernel.send("frame.tab", { name: tab.dataset.tab });
  }
  root.addEventListener("click", ({ target }) => target.dataset.tab && openTab(target));

  // Python computes a section only while it is open. A fold's `known` is what Python knows, or has been sent.
  function showFolds() {
    for (const fold of root.querySelectorAll("details[data-section]")) {
      const open = model.get("open_sections").includes(fold.dataset.section);
      if (open !== fold.known) fold.open = fold.known = open;
    }
  }

  function toggled({ target: fold }) {
    if (!fold.dataset.section || fold.open === fold.known) return;
    fold.known = fold.open;
    kernel.send(`${fold.dataset.section}.${fold.open ? "open" : "close"}`, {});
  }
  root.addEventListener("toggle", toggled, true);

  // The arrow keys move between the tabs, and between the cells of a batch.
  root.addEventListener("keydown", (event) => {
    const [down, right] = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key] ?? [];
    if (down === undefined || !event.target.matches("[role=tab], .lmx-batch")) return;
    event.preventDefault();
    if (event.target.role === "tab") {
      const next = right > 0 ? event.target.nextElementSibling : right < 0 && event.target.previousElementSibling;
      if (next) openTab(next);
    } else {
      const { row, column } = event.target.querySelector(".lmx-selected").dataset;
      const next = event.target.querySelector(`[data-row="${+row + down}"][data-column="${+column + right}"]`);
      next?.scrollIntoView({ block: "nearest", inline: "nearest" });
      next?.click();
    }
  });

  draw();
  return () => [kernel.stop, controls.stop, live.stop, stopTextBox].forEach((stop) => stop());
}

export default { render };
