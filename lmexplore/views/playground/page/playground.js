// The playground: a text box, and a row of tokens for each tokenizer.
// `liveRows`, `followTokens` and `copyText` are the explorer's own, from views/common/.

import { utf8 } from "../encoder/bytes.js";
import { addressWith, followAddress } from "./address.js";
import { graphemesOf } from "./painter.js";
import { openRow } from "./row.js";
import { start } from "./unpack.js";
import { count, digits } from "./wording.js";

const MOST_TYPED_LINES = 50; // Chromium takes seconds to type hundreds. Undo reset works for any number.

const asInBox = (text) => text.replace(/\r\n?/g, "\n");

function findingOf(text, rows) {
  const counts = rows.flatMap(({ ids }) => ids?.length ?? []);
  const size = `${count([...text].length, "character")} in ${count(utf8(text).length, "byte")}`;
  const fewest = Math.min(...counts), most = Math.max(...counts);
  if (!text) return "Type some text, or try an example.";
  if (!counts.length) return `This text has ${size}.`;
  return `This text has ${size}, and takes <b>${fewest < most ? `from ${digits(fewest)} to ` : ""}${count(most, "token")}</b>.`;
}

function openPlayground(root, saved) {
  const find = (selector) => root.querySelector(selector);
  const box = find("textarea"), showIds = find("[name=ids]"), readSpecials = find("[name=specials]"), reset = find("[data-reset]");
  const [liveGroup, savedGroup] = root.querySelectorAll(".lmx-rows");
  const page = { ...saved, live: liveRows(() => {}), saved: liveRows(() => {}), changed: (row) => (draw([row]), remember()) };
  const rows = saved.tokenizers.map((tokenizer, place) => {
    const element = find(`[data-row="${place}"]`), row = openRow(element, tokenizer, page);
    (row.runs ? liveGroup : savedGroup).append(element);
    return row;
  });
  const running = rows.filter(({ runs }) => runs);
  savedGroup.parentElement.hidden = running.length === rows.length;
  liveGroup.hidden = !running.length;
  let text, typed; // The box cannot hold the text alone, since it turns each carriage return into a newline.
  let beforeReset = null;

  function setText(value) {
    text = value.toWellFormed();
    typed = [...text].length > saved.mostChars ? null : { text, ...graphemesOf(text) };
  }

  function draw(which) {
    for (const group of [liveGroup, savedGroup]) group.toggleAttribute("data-ids", showIds.checked);
    for (const row of which) row.draw(typed, readSpecials.checked);
    const limit = `The text has ${count([...text].length, "character")}, and at most ${digits(saved.mostChars)} are drawn. Shorten it.`;
    const isAsSaved = text === saved.text && readSpecials.checked === saved.readSpecials;
    find("[data-finding]").innerHTML = typed ? findingOf(text, isAsSaved ? rows : running) : limit;
    const isChanged = state().length > 0, undoes = !isChanged && beforeReset;
    reset.disabled = !isChanged && !undoes;
    reset.textContent = undoes ? "Undo reset" : "Reset";
    reset.title = undoes ? "Bring back your text, your switches and the sizes" : "Go back to the page as it was saved";
    pointAgain();
  }

  // Only what differs from the page as it was saved.
  function state() {
    const values = running.flatMap(({ name, slider }) => (slider?.smaller() ? [[`size:${name}`, slider.smaller()]] : []));
    if (showIds.checked !== saved.showIds) values.push(["ids", +showIds.checked]);
    if (readSpecials.checked !== saved.readSpecials) values.push(["specials", +readSpecials.checked]);
    return text === saved.text ? values : [...values, ["text", text]];
  }

  function restore(values) {
    setText(values.get("text") ?? saved.text);
    if (box.value !== asInBox(text)) box.value = text; // which makes the browser forget what to undo
    showIds.checked = values.has("ids") ? values.get("ids") === "1" : saved.showIds;
    readSpecials.checked = values.has("specials") ? values.get("specials") === "1" : saved.readSpecials;
    // In an address that was typed, the plus of a name like gpt2+500 is read as a space.
    for (const { name, slider } of running) slider?.set(values.get(`size:${name}`) ?? values.get(`size:${name.replaceAll("+", " ")}`));
    draw(rows);
  }

  const pointAgain = followTokens(root.closest("main")); // a report has other tokens too
  const remember = followAddress(restore, state);
  const followCaret = () => page.live.follow(box.selectionDirection === "backward" ? box.selectionStart : box.selectionEnd);

  // Once a frame, since text that is put in with several lines makes an event for each.
  box.addEventListener("input", () => {
    if (root.ariaBusy === "true") return;
    root.ariaBusy = true;
    requestAnimationFrame(() => {
      root.ariaBusy = false;
      setText([text, saved.text].find((each) => asInBox(each) === box.value) ?? box.value);
      if (box.matches(":focus")) followCaret();
      draw(running);
      remember();
    });
  });
  document.addEventListener("selectionchange", () => box.matches(":focus") && followCaret());
  box.addEventListener("blur", () => page.live.follow(null));
  for (const each of [showIds, readSpecials]) each.addEventListener("change", () => (draw(rows), remember()));
  reset.addEventListener("click", ({ detail }) => {
    if (detail > 1) return; // a double click acts once
    const now = state(), values = new Map(now.length ? [] : beforeReset);
    beforeReset = now.length ? now.map(([key, value]) => [key, `${value}`]) : null;
    const next = values.get("text") ?? saved.text;
    if (next.split("\n").length <= MOST_TYPED_LINES) typeInto(box, next, reset);
    restore(values);
    remember();
  });
  find("[data-link]").addEventListener("click", ({ target }) => copyText(addressWith(state()), target));
  for (const button of root.querySelectorAll("[data-example]")) button.addEventListener("click", () => typeInto(box, button.dataset.example, button));
}

// Unlike setting its value, this can be undone with Ctrl+Z. Only a mouse leaves the focus in the box: a phone's keyboard
// would cover the rows, and Tab should go on to the next example.
function typeInto(box, text, button) {
  if (box.value === asInBox(text)) return;
  box.inputMode = "none";
  box.focus({ preventScroll: true });
  box.select();
  document.execCommand(text ? "insertText" : "delete", false, asInBox(text));
  if (!matchMedia("(pointer: fine)").matches || button.matches(":not(:hover)")) button.focus({ preventScroll: true });
  box.inputMode = "";
}

start(document.querySelector(".lmx-playground"), openPlayground);
