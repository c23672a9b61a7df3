// WordPiece: take the longest entry that the rest of the word starts with. If there is none, the whole word is unknown.

import { utf8 } from "./bytes.js";
import { unknownId } from "./refusal.js";

export function wordpiece(model, { idOf, longest }) {
  return (word, wordBytes) => {
    const chars = [...word], tokens = [], unknown = () => [[unknownId(model), 0, wordBytes]];
    if (chars.length > model.maxWordChars) return unknown();
    for (let start = 0, done = 0; start < chars.length; ) {
      const piece = chars.slice(start, start + longest), spelling = () => (start ? model.prefix : "") + piece.join("");
      while (piece.length && idOf(spelling()) === undefined) piece.pop();
      if (!piece.length) return unknown();
      tokens.push([idOf(spelling()), done, (done += utf8(piece.join("")).length)]);
      start += piece.length;
    }
    return tokens;
  };
}
