// Draws a live row of tokens as lines, so that a keystroke costs only the lines that it changes.
// Left to wrap the row itself, the browser would lay out and paint thousands of elements again for one letter.

const FILLS = 4;
const PAUSE_MS = 100; // lines that are scrolled out of a row's view wait for a pause in typing or dragging
const LINES_AT_ONCE = 8; // and are then filled a few at a time, so that the next key never waits for them all

function liveRows(finished) {
  const states = new WeakMap(); // by row: its tokens as HTML, and what `fit` found
  const measurers = new Map(); // by font, and by whether ids are shown
  const blank = new Set(); // lines that are out of view and not filled yet
  const rows = new Set();
  let timer = null, caret = null;

  function fill(lines) {
    if (!lines.length) return;
    for (const line of lines) blank.delete(line), line.parentElement && fillLine(line);
    rows.forEach(markSelected);
    finished();
  }

  function fillSomeBlanks() {
    fill([...blank].slice(0, LINES_AT_ONCE));
    if (blank.size) timer = setTimeout(fillSomeBlanks);
  }

  function draw(row) {
    const { tokens, room, font } = states.get(row), asIds = row.matches("[data-ids] *"), kind = `${font} ${asIds}`;
    if (!measurers.has(kind)) measurers.set(kind, tokenMeasurer(font, asIds));
    placeLines(row, wrapIntoLines(tokens.map(measurers.get(kind)), room));
    scrollToCaret(row);
    const { above, inView } = states.get(row);
    let top = 0;
    for (const line of row.children) {
      const isInView = top + line.height > above && top < above + inView;
      if (isInView) fillLine(line);
      else if (!line.firstChild) blank.add(line);
      top += line.height;
    }
    markSelected(row);
    clearTimeout(timer);
    timer = setTimeout(fillSomeBlanks, PAUSE_MS);
  }

  // Brings the caret's line into view, unless it is there already.
  function scrollToCaret(row) {
    if (caret === null) return;
    const state = states.get(row);
    let top = 0, bottom = 0;
    for (const line of row.children) if (line.offset <= caret) [top, bottom] = [bottom, bottom + line.height];
    if (top >= state.above - 0.5 && bottom <= state.above + state.inView) return;
    state.above = Math.max(0, Math.round((top + bottom - state.inView) / 2));
    row.scrollTop = state.above * state.lineHeight;
    scrolled(row); // near the end, it cannot scroll that far
  }

  // From now on the rows keep this offset in view. With null they stay where the user leaves them.
  function follow(offset) {
    caret = offset;
    for (const row of rows) if (row.isConnected) scrollToCaret(row);
  }

  // Reads the row's size and font, and draws it. A hidden row has no width, and is wrapped again when it is shown.
  function fit(row) {
    const style = getComputedStyle(row), pixels = (name) => parseFloat(style[name]);
    Object.assign(states.get(row), {
      font: `${style.fontSize} ${style.fontFamily}`,
      room: row.clientWidth ? row.clientWidth - pixels("paddingLeft") - pixels("paddingRight") - 1 : Infinity,
      lineHeight: pixels("lineHeight"),
      inView: pixels("maxHeight") / pixels("lineHeight"),
    });
    scrolled(row);
    draw(row);
  }

  function scrolled(row) {
    const { paddingTop, lineHeight } = getComputedStyle(row);
    states.get(row).above = (row.scrollTop - parseFloat(paddingTop)) / parseFloat(lineHeight);
  }

  const resized = new ResizeObserver((entries) => {
    for (const { target, contentRect } of entries) {
      const state = states.get(target), refit = contentRect.width && contentRect.width !== state.width;
      state.width = contentRect.width;
      if (refit) requestAnimationFrame(() => fit(target)); // a new height now would be reported as a loop
    }
  });

  function show(row, tokens) {
    const known = states.has(row);
    states.set(row, { ...states.get(row), tokens });
    if (known) return draw(row);
    // A widget is first drawn before it joins the page, so a row that is not connected may not be gone.
    for (const each of rows) if (each.getRootNode() !== row.getRootNode()) rows.delete(each), resized.unobserve(each);
    rows.add(row);
    fit(row);
    resized.observe(row);
    row.addEventListener("scroll", () => (scrolled(row), fill([...blank].filter((line) => line.parentElement === row))));
  }

  return { show, follow, busy: () => blank.size > 0, stop: () => resized.disconnect() };
}

// Keeps the lines that still hold the same tokens. The new ones are blank.
function placeLines(row, lines) {
  const old = [...row.children];
  const holds = (line, tokens) => line.tokens.length === tokens.length && line.tokens.every((each, at) => each === tokens[at]);
  let next = 0, offset = 0, position = 0;
  for (const tokens of lines) {
    const found = old.findIndex((line, at) => at >= next && holds(line, tokens));
    const line = found < 0 ? row.insertBefore(blankLine(tokens), old[next] ?? null) : old[found];
    for (; next <= found; next++) if (next < found) old[next].remove();
    Object.assign(line, { offset, position }); // how many characters and tokens come before it
    for (const token of tokens) (offset += token.length), (position += token.count);
  }
  for (const line of old.slice(next)) line.remove();
}

// Outlines the token whose position Python has put on the row. In a character of several tokens, all are outlined.
function markSelected(row) {
  row.chosen?.classList.remove("lmx-chosen");
  const position = +row.parentElement.dataset.selected;
  const line = position >= 0 && [...row.children].findLast((each) => each.position <= position);
  row.chosen = line ? [...line.querySelectorAll("[data-position]")].findLast((token) => positionOf(token) <= position) : null;
  if (row.chosen && position >= line.position + line.tokens.reduce((sum, { count }) => sum + count, 0)) row.chosen = null;
  row.chosen?.classList.add("lmx-chosen");
}

const positionOf = (token) => token.parentElement.position + +token.dataset.position;

function blankLine(tokens) {
  const height = tokens.reduce((sum, { widths }) => sum + widths.length - 1, tokens.at(-1).endsLine ? 0 : 1);
  const line = Object.assign(document.createElement("span"), { className: "lmx-text-line", tokens, height });
  line.style.minHeight = `${height}lh`;
  return line;
}

// Fills and offsets start again in each line, so that no line depends on those before it.
function fillLine(line) {
  if (line.firstChild) return;
  let place = 0, stop = 0, position = 0;
  const parts = line.tokens.map(({ html, length, count }) => {
    stop += length;
    position += count;
    if (!html.startsWith('<span class="lmx-token')) return html;
    return `<span data-fill="${place++ % FILLS}" data-position="${position - count}" data-start="${stop - length}" data-stop="${stop}"${html.slice("<span".length)}`;
  });
  line.innerHTML = parts.join("");
}
