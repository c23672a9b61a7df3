// The playground: a text box, and a row of tokens for each tokenizer.
// `liveRows`, `followTokens` and `copyText` are the explorer's own, from views/common/.

import { utf8 } from "../encoder/bytes.js";
import { addressWith, followAddress } from "./address.js";
import { graphemesOf } from "./painter.js";
import { openRow } from "./row.js";
import { start } from "./unpack.js";
import { count, digits } from "./wording.js";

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
    reset.disabled = !state().length;
    pointAgain();
  }

  // Only what differs from the page as it was saved.
  function state() {
    const values = running.flatMap(({ name, slider }) => (slider?.smaller() ? [[`size:${name}`, slider.smaller()]] : []));
    if (showIds.checked) values.push(["ids", 1]);
    if (readSpecials.checked !== saved.readSpecials) values.push(["specials", +readSpecials.checked]);
    return text === saved.text ? values : [...values, ["text", text]];
  }

  function restore(values) {
    setText(values.get("text") ?? saved.text);
    box.value = text;
    showIds.checked = values.get("ids") === "1";
    readSpecials.checked = values.has("specials") ? values.get("specials") === "1" : saved.readSpecials;
    for (const { name, slider } of running) slider?.set(values.get(`size:${name}`));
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
      setText(box.value);
      if (box.matches(":focus")) followCaret();
      draw(running);
      remember();
    });
  });
  document.addEventListener("selectionchange", () => box.matches(":focus") && followCaret());
  box.addEventListener("blur", () => page.live.follow(null));
  for (const each of [showIds, readSpecials]) each.addEventListener("change", () => (draw(rows), remember()));
  reset.addEventListener("click", () => (restore(new Map()), remember(), liveGroup.focus({ preventScroll: true })));
  find("[data-link]").addEventListener("click", ({ target }) => copyText(addressWith(state()), target));
  for (const button of root.querySelectorAll("[data-example]")) button.addEventListener("click", () => typeInto(box, button));
}

// Unlike setting its value, this can be undone with Ctrl+Z. Only a mouse leaves the focus in the box: a phone's keyboard
// would cover the rows, and Tab should go on to the next example.
function typeInto(box, button) {
  box.inputMode = "none";
  box.focus({ preventScroll: true });
  box.select();
  document.execCommand("insertText", false, button.dataset.example);
  if (!matchMedia("(pointer: fine)").matches || button.matches(":not(:hover)")) button.focus({ preventScroll: true });
  box.inputMode = "";
}

start(document.querySelector(".lmx-playground"), openPlayground);
