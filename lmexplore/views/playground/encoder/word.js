// A word tokenizer: each word is one entry, or else unknown.

import { unknownId } from "./refusal.js";

export function wordLevel(model, { idOf }) {
  return (word, wordBytes) => [[idOf(word) ?? unknownId(model), 0, wordBytes]];
}
