// Unigram: of all the ways to cut a word into entries, take the one whose scores have the largest sum (Viterbi).

import { fallbackIds, utf8 } from "./bytes.js";
import { unknownId } from "./refusal.js";

const UNKNOWN_PENALTY = 10;

export function unigram(model, { idOf, longest }) {
  const { scores, unkId, byteFallback } = model;
  const unknownScore = scores.reduce((a, b) => Math.min(a, b), Infinity) - UNKNOWN_PENALTY;

  // For each place in the word, the best cut of what comes before it: its score, and its last token's start and id.
  function bestCuts(chars) {
    const best = [{ score: 0 }];
    function offer(start, stop, id, score) {
      score += best[start].score;
      if (!best[stop] || score > best[stop].score) best[stop] = { score, start, id };
    }
    for (let start = 0; start < chars.length; start++) {
      let piece = "";
      for (let stop = start + 1; stop <= Math.min(chars.length, start + longest); stop++) {
        const id = idOf((piece += chars[stop - 1]));
        if (id !== undefined) offer(start, stop, id, scores[id]);
      }
      if (idOf(chars[start]) === undefined) offer(start, start + 1, unkId, unknownScore);
    }
    return best;
  }

  // The pieces of the best cut. Unknown characters in a row are one piece.
  function piecesOf(chars) {
    const best = bestCuts(chars), pieces = [];
    for (let stop = chars.length, after; stop > 0; after = best[stop].id, stop = best[stop].start) {
      const { start, id } = best[stop], piece = chars.slice(start, stop).join("");
      pieces.push(id === unkId && after === unkId ? piece + pieces.pop() : piece);
    }
    return pieces.reverse();
  }

  return (word) => {
    let done = 0;
    return piecesOf([...word]).flatMap((piece) => {
      const id = idOf(piece), start = done;
      done += utf8(piece).length;
      const ids = id === undefined ? (byteFallback && fallbackIds(piece, idOf)) || [unknownId(model)] : [id];
      return ids.map((id) => [id, start, done]);
    });
  };
}
