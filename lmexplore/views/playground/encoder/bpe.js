// BPE: start from a word's characters, and make the earliest merge that applies, again and again.
// It is also the model of our `char` and `byte` tokenizers, which have no merges.

import { fallbackIds, utf8Length } from "./bytes.js";
import { Heap } from "./heap.js";

const PLACES = 2 ** 24; // A candidate is rank * PLACES + place, so the earliest merge comes first, and then the leftmost.

export function bpe({ prefix, suffix, unkId, byteFallback, fuseUnk, ignoreMerges }, { idOf, rankOf, madeBy }) {
  function symbolsOf(chars) {
    const symbols = [];
    let unknown = null; // it waits for the next known character, since more may be fused with it
    for (const [at, char] of chars.entries()) {
      const spelling = (at ? prefix : "") + char + (at === chars.length - 1 ? suffix : "");
      const id = idOf(spelling), bytes = utf8Length(char);
      const fallback = id === undefined && byteFallback && fallbackIds(spelling, idOf);
      if (fallback) symbols.push(...fallback.map((id) => ({ id, bytes: 1 })));
      else if (id === undefined && unknown && fuseUnk) unknown.bytes += bytes;
      else {
        if (unknown) symbols.push(unknown);
        unknown = id === undefined && unkId !== null ? { id: unkId, bytes } : null;
        if (id !== undefined) symbols.push({ id, bytes });
      }
    }
    return unknown ? [...symbols, unknown] : symbols;
  }

  // The symbols are a linked list, and the candidates a heap, since with no pattern a whole text is one word.
  function merge(symbols) {
    const candidates = new Heap();
    const rankAt = (symbol) => (symbol?.bytes && symbol.next ? rankOf(symbol.id, symbol.next.id) : undefined);
    const offer = (symbol, rank = rankAt(symbol)) => rank !== undefined && candidates.push(rank * PLACES + symbol.place);
    symbols.forEach((symbol, place) => Object.assign(symbol, { place, previous: symbols[place - 1], next: symbols[place + 1] }));
    for (const symbol of symbols) offer(symbol);
    while (candidates.size) {
      const candidate = candidates.pop(), left = symbols[candidate % PLACES], right = left.next;
      const made = madeBy[Math.floor(candidate / PLACES)];
      if (madeBy[rankAt(left)] !== made) continue; // an earlier merge took one of its parts
      Object.assign(left, { id: made, bytes: left.bytes + right.bytes, next: right.next });
      right.bytes = 0;
      if (left.next) left.next.previous = left;
      offer(left.previous);
      offer(left);
    }
    return symbols.filter(({ bytes }) => bytes);
  }

  return (word, wordBytes) => {
    const whole = ignoreMerges ? idOf(word) : undefined;
    if (whole !== undefined) return [[whole, 0, wordBytes]];
    let done = 0;
    return merge(symbolsOf([...word])).map(({ id, bytes }) => [id, done, (done += bytes)]);
  };
}
