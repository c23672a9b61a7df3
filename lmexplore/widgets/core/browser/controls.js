// The buttons, boxes and forms of a page.
//
// A template names an action in an attribute, and the action goes to the enclosing section or tab:
//   data-click   a button. It sends its form's values and its own data attributes.
//   data-change  a group of controls. It sends their values when one of them changes.
//   data-submit  a form. It sends its values.
//   data-live    a box or a slider. It sends its value at every keystroke or move.
//   data-upload  a file input. It sends the file.
// These need no Python:
//   data-toggle  a button that opens and shuts the data-drawer of that name, and focuses its data-focus.
//   data-nudge   a button that steps the input beside it. With data-play, it does so every so many milliseconds.

const valuesOf = (group) =>
  Object.fromEntries(
    [...group.querySelectorAll("[name]")].map((control) => [
      control.name,
      control.type === "checkbox" ? control.checked : control.value,
    ]),
  );

const isSet = (control) => (control.type === "checkbox" ? control.checked : (control.selectedIndex ?? control.value.length) > 0);
const applies = (control) => getComputedStyle(control.closest("[data-needs]") ?? control).display !== "none";
const drawerOf = (button) => button.closest("[data-owner]").querySelector(`[data-drawer="${CSS.escape(button.dataset.toggle)}"]`);

// A shut drawer's settings still count, so its button says how many are set. A drawer that is a form has none.
function countSettings(root) {
  for (const button of root.querySelectorAll("[data-toggle]")) {
    const count = [...(drawerOf(button)?.querySelectorAll(":scope:not(form) [name]") ?? [])].filter(isSet).filter(applies).length;
    if (count) button.dataset.set = count;
    else delete button.dataset.set;
  }
}

// A double click, or a key that is held down, acts once. A stepper's arrows count every one.
function ignoreRepeats(root) {
  const ONCE = "button:not([data-nudge]), summary, [data-click], .lmx-button";
  const ignore = (event) => event.target.closest(ONCE) && (event.preventDefault(), event.stopPropagation());
  root.addEventListener("click", (event) => event.detail > 1 && ignore(event), true);
  root.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && ignore(event), true);
}

// Steps a slider or a number box, as if the user had.
function nudge(input, by) {
  input.stepUp(by);
  for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
}

function useControls(root, kernel, actionOf) {
  const editing = new WeakSet();
  const pythonsValue = new WeakMap(); // by live box: what Python last had in it
  ignoreRepeats(root);

  // Makes the controls that show the state agree with Python, as after a refused value or one that was set there.
  function showState() {
    for (const control of root.querySelectorAll("[data-change] [name], input[type=range]")) {
      if (editing.has(control)) continue;
      if (control.type === "checkbox") control.checked = control.defaultChecked;
      else if (control.options) control.value = (control.querySelector("[selected]") ?? control.options[0])?.value;
      else control.value = control.defaultValue;
    }
    for (const box of root.querySelectorAll("[data-live]")) {
      const value = box.matches("[data-refused]") ? null : box.defaultValue, isNews = value !== pythonsValue.get(box);
      pythonsValue.set(box, value);
      if (isNews && value !== null && value !== box.value) box.value = value;
    }
  }

  // Starts the player of this button, or with null stops any that is running.
  let player = null;
  function play(button) {
    clearInterval(player);
    for (const each of root.querySelectorAll("[data-play]")) each.ariaPressed = each === button;
    const input = button?.parentElement.querySelector("input");
    if (input && input.value === input.max) nudge(input, input.min - input.max); // from the end, play again
    const going = () => input.checkVisibility() && !input.disabled && +input.value < +input.max;
    if (input) player = setInterval(() => (going() ? nudge(input, 1) : play(null)), +button.dataset.play);
  }

  function toggleDrawer(button) {
    const drawer = drawerOf(button), first = drawer.querySelector("[data-focus]");
    drawer.hidden = !drawer.hidden;
    button.ariaExpanded = !drawer.hidden;
    if (!drawer.hidden) first?.focus(), first?.select?.();
  }

  // Pressing a button takes the focus from a box, whose value Python may refuse and put back before the click.
  // The click means what was in the form when the press began.
  let pressed = null;
  root.addEventListener("pointerdown", ({ target }) => {
    const button = target.closest("button");
    pressed = button?.form ? { button, values: valuesOf(button.form) } : null;
  });
  const formValues = (button, byPointer) => (byPointer && pressed?.button === button ? pressed.values : button.form && valuesOf(button.form));

  root.addEventListener("click", ({ target, detail }) => {
    const button = target.closest("button, [data-click], .lmx-cell, .lmx-run");
    const { click, toggle, set, ...values } = button?.dataset ?? {};
    if (click) kernel.sendOnce(actionOf(button, click), { ...formValues(button, detail > 0), ...values });
    if (button?.matches(".lmx-cell, .lmx-run") && getSelection().type !== "Range") kernel.sendLatest("batches.select", values);
    if (toggle) toggleDrawer(button);
    if (values.nudge) nudge(button.parentElement.querySelector("input"), +values.nudge);
    if (values.play) play(button.ariaPressed === "true" ? null : button);
  });

  root.addEventListener("input", ({ target }) => {
    editing.add(target);
    countSettings(root);
    if (target.dataset.live) kernel.sendLatest(actionOf(target, target.dataset.live), liveValues(target));
  });
  root.addEventListener("focusout", ({ target }) => editing.delete(target));

  root.addEventListener("change", async ({ target }) => {
    // Pressing Enter and then leaving the box are two change events, and only the first is sent.
    const group = editing.delete(target) && target.closest("[data-change]");
    if (group) kernel.send(actionOf(group, group.dataset.change), valuesOf(group));
    const file = target.files?.[0];
    if (!file) return;
    const action = actionOf(target, target.dataset.upload);
    if (file.size > +root.dataset.mostSent) kernel.send(actionOf(target, "too_large"), { name: file.name, size: file.size });
    else kernel.send(action, { ...valuesOf(target.form), file: file.name }, [await file.arrayBuffer()]);
    target.value = ""; // so that choosing the same file again is a change
  });

  root.addEventListener("submit", (event) => {
    event.preventDefault();
    const form = event.target;
    if (form.dataset.submit) kernel.sendOnce(actionOf(form, form.dataset.submit), valuesOf(form));
  });

  // JupyterLab would move the focus to its active cell at any key, and takes Enter for itself.
  root.addEventListener("keydown", (event) => {
    event.stopPropagation();
    const { target, key, isComposing } = event;
    if (key !== "Enter" || isComposing || !target.matches("input, button, summary")) return;
    event.preventDefault();
    if (target.matches("button, summary, [type=file]")) target.click();
    else if (target.form?.dataset.submit) event.repeat || target.form.requestSubmit();
    else if (editing.has(target)) target.dispatchEvent(new Event("change", { bubbles: true }));
  });

  return { showState, stop: () => play(null) };
}

// The text is made well formed, since half of a surrogate pair cannot be sent as UTF-8. Python counts code points.
function liveValues(control) {
  const values = { [control.name]: control.value.toWellFormed() };
  return control.matches("textarea") ? { ...values, caret: [...control.value.slice(0, caretOf(control))].length } : values;
}

const caretOf = (box) => (box.selectionDirection === "backward" ? box.selectionStart : box.selectionEnd);
