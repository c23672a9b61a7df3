// Breaks a row of tokens into lines, from the font's widths and with no layout.

const MOST_MEASURED = 20_000;

// Returns a function that measures a token from its HTML. If a line proves too long after all, the browser wraps it.
// With `asIds`, the HTML that it gives has the ids in place of the text.
function tokenMeasurer(font, asIds) {
  const context = Object.assign(document.createElement("canvas").getContext("2d"), { font });
  const parser = document.createElement("template");
  const measured = new Map();
  return (html) => {
    if (measured.has(html)) return measured.get(html);
    if (measured.size > MOST_MEASURED) measured.clear();
    parser.innerHTML = html;
    const text = parser.content.textContent, first = parser.content.firstElementChild;
    const ids = [...parser.content.querySelectorAll(".lmx-token")].map((token) => token.dataset.id);
    if (asIds) showIds(parser, ids);
    const drawn = asIds ? parser.innerHTML : html;
    for (const unseen of parser.content.querySelectorAll("[data-code]")) unseen.textContent = unseen.dataset.code;
    const lines = parser.content.textContent.replaceAll("\t", "    ").replaceAll("\n", "↵\n").split("\n");
    measured.set(html, {
      html: drawn,
      widths: lines.map((line) => context.measureText(line).width),
      length: +(first?.dataset.skipped ?? text.length),
      count: +(first?.dataset.tokens ?? ids.length),
      startsWithSpace: asIds || /^[ \t]/.test(text),
      endsLine: !asIds && text.endsWith("\n"),
    });
    return measured.get(html);
  };
}

// The tokens that share a character keep one fill. Text that no token covers has no id, and goes.
function showIds({ content }, ids) {
  if (!ids.length) return content.replaceChildren();
  const token = content.firstElementChild;
  token.textContent = ids.join(" ");
  delete token.dataset.count, delete token.dataset.tight;
  token.after(" ");
}

// Yields the tokens of each line. A line ends before a word's space, or between any two tokens if a word is very long.
// `first` is the line's first token, `x` is its width so far, and `word` and `wordX` say where its last word starts.
function* wrapIntoLines(tokens, room) {
  let first = 0, x = 0, word = 0, wordX = 0;
  for (const [at, { widths, startsWithSpace, endsLine }] of tokens.entries()) {
    if (startsWithSpace) [word, wordX] = [at, x];
    if (x + widths[0] > room && at > first) {
      if (word <= first || x - wordX > room / 2) [word, wordX] = [at, x];
      yield tokens.slice(first, word);
      [first, x] = [word, x - wordX];
    }
    x += widths[0];
    if (widths.length > 1) [x, word] = [widths.at(-1), first];
    if (!endsLine) continue;
    yield tokens.slice(first, at + 1);
    first = at + 1;
  }
  if (first < tokens.length) yield tokens.slice(first);
}
