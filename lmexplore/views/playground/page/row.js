// One tokenizer's row. It follows the typed text only if the encoder has passed its check here, in this browser.

import { encoderOf } from "../encoder/encoder.js";
import { Refusal } from "../encoder/refusal.js";
import { tokenDescriber } from "../encoder/vocabulary.js";
import { graphemesOf, painterOf } from "./painter.js";
import { sizeSlider } from "./slider.js";
import { count, digits } from "./wording.js";

const SLACK_PX = 8; // less than this hides only the space under the last line

// The encoder, if it gives the ids that Python gave for each sample text, and otherwise null.
function checkedEncoder({ program, vocabulary, checks }) {
  try {
    const encoder = encoderOf(program, vocabulary);
    return checks.every(({ text, readSpecials, ids }) => `${encoder.encode(text, readSpecials).ids}` === `${ids}`) ? encoder : null;
  } catch (error) {
    console.warn(error); // such as a pattern that an old browser cannot read
    return null;
  }
}

// Left to dir="auto", the browser would search a row with no letters again for each line that is drawn.
const directionOf = (text) => (Object.assign(document.createElement("bdi"), { textContent: text }).matches(":dir(rtl)") ? "rtl" : "ltr");

// A long row scrolls, and a phone draws no scroll bar to say so.
function cueScrolling(tokens, cue) {
  const update = () => (cue.hidden = tokens.scrollHeight - tokens.scrollTop - tokens.clientHeight < SLACK_PX);
  tokens.addEventListener("scroll", update);
  new MutationObserver(update).observe(tokens, { childList: true });
  new ResizeObserver(update).observe(tokens);
}

// `page` has the saved text, the explorer's `live` rows, and `changed`, which is called when a slider moves.
export function openRow(element, tokenizer, page) {
  const [counter, tokens, note, copy] = [".lmx-count", ".lmx-text", "[data-note]", "[data-copy]"].map((each) => element.querySelector(each));
  const encoder = tokenizer.program && checkedEncoder(tokenizer), sizes = encoder && tokenizer.program.model.sizes;
  const source = encoder ?? { describe: tokenDescriber(tokenizer.vocabulary), shownId: (id) => id };
  const paint = painterOf(source, page.unknownFill), lines = encoder ? page.live : page.saved;
  const row = { name: tokenizer.name, runs: Boolean(encoder), ids: null, draw };
  if (sizes) row.slider = sizeSlider(element, encoder, sizes, tokenizer.vocabulary.spellings.length, () => page.changed(row));
  else for (const each of element.querySelectorAll("[data-resizes]")) each.remove();

  function show(text, ids, html) {
    const asIds = element.matches("[data-ids] *"), direction = asIds ? "ltr" : directionOf(text);
    if (tokens.dir !== direction) tokens.dir = direction;
    row.ids = ids?.map(source.shownId);
    counter.textContent = ids ? digits(ids.length) : "–";
    counter.title = ids ? count(ids.length, "token") : "";
    const unknown = ids?.filter((id) => source.describe(id).unknown).length;
    element.querySelector("[data-unknown]").textContent = unknown ? `${digits(unknown)} unknown` : "";
    copy.hidden = !ids || !asIds;
    lines.show(tokens, html);
  }

  // `typed` has the text and its graphemes, or is null if the text is too long.
  function draw(typed, readSpecials) {
    if (!encoder) return show(page.text, tokenizer.saved.ids, paint(graphemesOf(page.text), tokenizer.saved));
    note.textContent = "";
    if (!typed) return show("", null, []);
    try {
      const encoding = encoder.encode(typed.text, readSpecials);
      show(typed.text, encoding.ids, paint(typed, encoding));
    } catch (error) {
      show("", null, []); // the tokens of the last text must not stay
      if (!(error instanceof Refusal)) console.error(error);
      note.textContent = error instanceof Refusal ? error.message : "This browser could not cut this text.";
    }
  }

  tokens.replaceChildren();
  cueScrolling(tokens, element.querySelector("[data-more]"));
  copy.addEventListener("click", () => copyText(`[${row.ids.join(", ")}]`, copy));
  if (tokenizer.program && !encoder) note.textContent = "This page cannot run it: in this browser, a sample text did not get the ids that Python gave it.";
  return row;
}
