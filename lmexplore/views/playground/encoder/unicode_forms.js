// NFC, NFD, NFKC and NFKD. The browser knows newer characters than Python's engine does, so it is asked only about
// those that the engine knows too. Unicode promises never to change its answer for them.

import { Stretch } from "./stretch.js";

export function unicodeForm({ decomposition, composes, decomposed, classes }) {
  const decomposable = new RegExp(`^${decomposed}$`, "u");

  // Each character in its parts, with the marks on a letter in the order of their classes.
  function decompose(stretch) {
    const parts = [];
    for (const [whole, origin] of stretch.characters()) {
      for (const char of decomposable.test(whole) ? whole.normalize(decomposition) : whole) {
        const rank = classes[char] ?? 0;
        let at = parts.length;
        while (rank && at && parts[at - 1].rank > rank) at--;
        parts.splice(at, 0, { char, origin, rank });
      }
    }
    return parts;
  }

  // A part joins the last letter, unless something of its own class or a higher one stands between them.
  function compose(parts) {
    const kept = [];
    let letter = null;
    for (const part of parts) {
      const reaches = letter && part.char > "\x7f" && (kept.at(-1) === letter || kept.at(-1).rank < part.rank);
      const joined = reaches && (letter.char + part.char).normalize("NFC");
      if (joined && decomposable.test(joined)) letter.char = joined;
      else if (kept.push(part) && !part.rank) letter = part;
    }
    return kept;
  }

  return (stretch) => {
    const parts = decompose(stretch), result = new Stretch();
    for (const { char, origin } of composes ? compose(parts) : parts) result.add(char, origin);
    return [result];
  };
}
