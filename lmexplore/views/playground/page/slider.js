// A BPE's size slider, and its box for an exact size.
// The slider's stops are one merge apart at first, and grow with the size, since later merges matter less.

import { marked, textOf } from "./characters.js";
import { count, digits } from "./wording.js";

const STOPS_TO_DOUBLE = 12;

function stopsBetween(least, most) {
  const stops = new Set([least, most]);
  for (let step = 0; least + 2 ** (step / STOPS_TO_DOUBLE) < most; step++) stops.add(least + Math.round(2 ** (step / STOPS_TO_DOUBLE)));
  for (let size = 1; size < most; size *= 2) if (size > least) stops.add(size);
  return [...stops].sort((a, b) => a - b);
}

// An extended tokenizer has a `base` size, at which its new merges begin. They get stops of their own.
export function sizeSlider(row, encoder, { least, base }, most, moved) {
  const input = row.querySelector("input[type=range]"), box = row.querySelector("input[type=number]"), merge = row.querySelector("[data-merge]");
  const stops = base ? [...stopsBetween(least, base), ...stopsBetween(base, most).slice(1)] : stopsBetween(least, most);
  const chip = (id) => `<bdi class="lmx-chip">${marked(textOf(encoder.describe(id).piece))}</bdi>`;
  let size = most;

  // Takes any value, since it may come from a link. What is no size of this tokenizer gives the nearest, or the full size.
  function set(value) {
    size = /^\d+$/.test(value) ? Math.max(least, Math.min(+value, most)) : most;
    encoder.resize(size);
    input.value = stops.findIndex((stop) => stop >= size);
    if (box.valueAsNumber !== size) box.value = size;
    input.ariaValueText = size < most ? `${digits(size)} of ${count(most, "entry", "entries")}` : count(most, "entry", "entries");
    const parts = encoder.lastMerge();
    merge.innerHTML = parts ? `last merge ${parts.map(chip).join(" + ")}` : size === least ? "no merges" : "";
  }

  input.max = stops.length - 1;
  input.addEventListener("input", () => (set(stops[input.value]), moved()));
  Object.assign(box, { min: least, max: most, required: true, title: `Type a size from ${digits(least)} to ${digits(most)}` });
  box.style.width = `calc(${`${most}`.length}ch + 28px)`;
  // A number that is half typed is left alone. It becomes the nearest size on Enter, or when the reader leaves the box.
  const setFromBox = () => (set(box.value ? Math.max(least, Math.min(Math.round(box.value), most)) : size), moved());
  box.addEventListener("input", () => box.validity.valid && setFromBox());
  box.addEventListener("change", setFromBox);
  return { set, smaller: () => (size < most ? size : null) };
}
