// Paints tokens on their text. It gives the very HTML of `paint_text(placed=False)` in views/common/painter.py.

import { hex } from "../encoder/bytes.js";
import { escapeHtml, isBlank, marked, readable } from "./characters.js";

const MOST_DRAWN_GROUPS = 20_000;
const SEGMENTER = new Intl.Segmenter("en");

// A text as its graphemes, with the grapheme that each code point is in. Every row has the same text.
export function graphemesOf(text) {
  const graphemes = [], graphemeOf = [];
  for (const { segment } of SEGMENTER.segment(text)) {
    for (const _ of segment) graphemeOf.push(graphemes.length);
    graphemes.push(segment);
  }
  return { graphemes, graphemeOf };
}

// Gathers tokens into groups that end where a grapheme ends. Each has graphemes[start:stop] and tokens[first:last].
function groupsOf(spans, graphemeOf) {
  const groups = [];
  for (const [at, [from, to]] of spans.entries()) {
    const low = Math.min(from, graphemeOf.length - 1), group = groups.at(-1);
    const start = graphemeOf[low], stop = graphemeOf[Math.max(low, to - 1)] + 1;
    if (group && start < group.stop) Object.assign(group, { stop: Math.max(stop, group.stop), last: at + 1 });
    else groups.push({ start, stop, first: at, last: at + 1 });
  }
  return groups;
}

function drawGroup(text, tokens, tight, unknownFill) {
  const tooltip = ({ id, piece, marks }) => `id ${id}  ${marks[0]}${readable(piece)}${marks[1]}  bytes ${piece.map((byte) => hex(byte)).join(" ")}`;
  const look = tokens.some(({ unknown }) => unknown) ? `lmx-token lmx-unknown" style="background-color:${unknownFill}` : "lmx-token";
  const about = tokens.map((token) => escapeHtml(tooltip(token))).join("&#10;");
  const count = `${tokens.length > 1 ? ` data-count="${tokens.length}"` : ""}${tight ? " data-tight" : ""}`;
  const placeholders = tokens.slice(1).map(({ id }) => `<span class="lmx-token" data-id="${id}"></span>`);
  return `<span class="${look}" title="${about}" data-id="${tokens[0].id}"${count}>${marked(text)}</span>${placeholders.join("")}`;
}

const drawGap = (text) => (isBlank(text) ? marked(text) : `<del title="No token covers this">${marked(text)}</del>`);

// Returns a function that gives the HTML of each group and gap, for one tokenizer.
export function painterOf({ describe, shownId }, unknownFill) {
  const drawn = new Map();
  return ({ graphemes, graphemeOf }, { ids, spans }) => {
    const groups = groupsOf(spans, graphemeOf), html = [];
    const between = (start, stop) => graphemes.slice(start, stop).join("");
    const hasSeveral = (group) => group !== undefined && group.last - group.first > 1;
    let done = 0;
    if (drawn.size > MOST_DRAWN_GROUPS) drawn.clear();
    for (const [place, group] of groups.entries()) {
      if (group.start > done) html.push(drawGap(between(done, group.start)));
      const text = between(group.start, group.stop), own = ids.slice(group.first, group.last);
      const tight = hasSeveral(group) && (hasSeveral(groups[place - 1]) || hasSeveral(groups[place + 1]));
      let key = `${tight} ${text.length} ${text}`;
      for (const id of own) key += ` ${id} ${shownId(id)}`;
      if (!drawn.has(key)) drawn.set(key, drawGroup(text, own.map((id) => ({ ...describe(id), id: shownId(id) })), tight, unknownFill));
      html.push(drawn.get(key));
      done = group.stop;
    }
    if (done < graphemes.length) html.push(drawGap(between(done)));
    return html;
  };
}
