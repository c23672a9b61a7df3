// Finds the added tokens in a text, such as <eos>, which never reach the model.

const SPACE = /\p{White_Space}/u;
const asPattern = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

// Returns a function that divides a stretch, and gives an `id` to each part that is one of these tokens.
export function addedTokenFinder(tokens) {
  const bySpelling = new Map(tokens.map((token) => [token.spelling, token]));
  const longestFirst = [...bySpelling.keys()].sort((a, b) => b.length - a.length);
  const regex = new RegExp(longestFirst.map(asPattern).join("|") || "(?!)", "gu");

  return (stretch, readSpecials) => {
    const { text } = stretch, parts = [];
    let done = 0;
    for (const found of text.matchAll(regex)) {
      const { id, special, lstrip, rstrip } = bySpelling.get(found[0]);
      if (special && !readSpecials) continue;
      let start = found.index, stop = start + found[0].length;
      while (lstrip && start > done && SPACE.test(text[start - 1])) start--;
      while (rstrip && stop < text.length && SPACE.test(text[stop])) stop++;
      if (start > done) parts.push(stretch.slice(done, start));
      parts.push(Object.assign(stretch.slice(start, stop), { id }));
      done = stop;
    }
    if (done < text.length) parts.push(stretch.slice(done));
    return parts;
  };
}
