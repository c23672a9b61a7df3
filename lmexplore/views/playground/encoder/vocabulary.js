// What an id stands for: its bytes, and marks such as ##. It follows tokenization/spec/vocabulary.py.

import { BYTE_PIECES, BYTE_SYMBOLS, utf8 } from "./bytes.js";

const BYTE_OF_SYMBOL = new Map(BYTE_SYMBOLS.map((symbol, byte) => [symbol, byte]));

// Returns a function from an id to its `piece`, its `marks`, and whether it is `unknown`.
export function tokenDescriber({ spellings, added, prefix, suffix, spaceMark, byteLevel, byteFallback, unkId }) {
  const described = new Map(), plain = new Set(added);
  const continues = (spelling) => prefix && spelling !== prefix && spelling.startsWith(prefix);
  const ends = (spelling) => suffix && spelling !== suffix && spelling.endsWith(suffix);

  function pieceOf(spelling) {
    if (plain.has(spelling)) return utf8(spelling);
    if (byteFallback && BYTE_PIECES.includes(spelling)) return [BYTE_PIECES.indexOf(spelling)];
    if (continues(spelling)) spelling = spelling.slice(prefix.length);
    if (ends(spelling)) spelling = spelling.slice(0, -suffix.length);
    const bytes = [...spelling].map((symbol) => BYTE_OF_SYMBOL.get(symbol));
    return byteLevel && !bytes.includes(undefined) ? bytes : utf8(spelling.replaceAll(spaceMark, " "));
  }

  return (id) => {
    if (!described.has(id)) {
      const spelling = spellings[id];
      const marks = [continues(spelling) ? (byteLevel ? "##" : prefix) : "", ends(spelling) ? suffix : ""];
      described.set(id, { piece: pieceOf(spelling), marks, unknown: id === unkId });
    }
    return described.get(id);
  };
}
