// SentencePiece's table of rewritings, applied as the `tokenizers` library applies it: to a short grapheme as a whole,
// and otherwise to each character. The table is a trie in a double array, followed by the texts that it points to.

import { fromBase64, hex, utf8 } from "./bytes.js";
import { Refusal } from "./refusal.js";
import { Stretch } from "./stretch.js";

const LONG_GRAPHEME_BYTES = 6;

export function charsmap({ table, marks }) {
  const bytes = fromBase64(table), trieBytes = new DataView(bytes.buffer).getUint32(0, true);
  const units = new Uint32Array(bytes.buffer, 4, trieBytes / 4), texts = bytes.subarray(4 + trieBytes);
  const offset = (unit) => (unit >>> 10) << ((unit & 0x200) >>> 6);
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true }), segmenter = new Intl.Segmenter("en");
  // Where the browser and Python disagree on what is a mark, they would find different graphemes.
  const disputed = new RegExp(`(?!\\p{M})${marks}|(?!${marks})\\p{M}`, "u");

  // The rewriting of the shortest start of these bytes that has one.
  function rewriting(key) {
    let at = offset(units[0]);
    for (const byte of key) {
      const unit = units[(at ^= byte)];
      if (!byte || (unit & 0x800000ff) !== byte) return undefined;
      at ^= offset(unit);
      if (!(unit & 0x100)) continue;
      const start = units[at] & 0x7fffffff;
      return decoder.decode(texts.subarray(start, texts.indexOf(0, start)));
    }
  }

  return (stretch) => {
    const [mark] = stretch.text.match(disputed) ?? [];
    if (mark) throw new Refusal(`This browser and Python know U+${hex(mark.codePointAt(0), 4).toUpperCase()} differently, so the ids could be wrong.`);
    const written = []; // each new character, with how many old ones it stands for
    function write(old, text = old) {
      const chars = [...text], length = [...old].length;
      chars.forEach((char, at) => written.push({ char, takes: at < length ? 1 : 0 }));
      if (written.length) written.at(-1).takes += Math.max(length - chars.length, 0);
    }
    for (const { segment } of segmenter.segment(stretch.text)) {
      const key = utf8(segment), whole = key.length < LONG_GRAPHEME_BYTES ? rewriting(key) : undefined;
      if (whole !== undefined) write(segment, whole);
      else for (const char of segment) write(char, rewriting(utf8(char)));
    }
    const origins = Array.from(stretch.characters(), ([, origin]) => origin), result = new Stretch();
    let taken = 0;
    for (const { char, takes } of written) {
      result.add(char, origins[takes ? taken : taken - 1]);
      taken += takes;
    }
    return [result];
  };
}
