// The steps that normalise a text and divide it into words. Each takes a stretch, and gives a list of them.

import { BYTE_SYMBOLS, utf8 } from "./bytes.js";
import { charsmap } from "./charsmap.js";
import { Stretch } from "./stretch.js";
import { unicodeForm } from "./unicode_forms.js";

// The whole text as matches and what lies between them. Oniguruma finds no empty match right after another match.
function partsOf(text, regex) {
  const parts = [];
  let done = 0;
  regex.lastIndex = 0;
  for (let found; (found = regex.exec(text)); ) {
    const start = found.index, stop = regex.lastIndex;
    if (start === stop) regex.lastIndex += text.codePointAt(stop) > 0xffff ? 2 : 1;
    if (stop === done && parts.length) continue;
    if (text.codePointAt(start - 1) > 0xffff) continue; // some browsers find an empty match inside a surrogate pair
    if (start > done) parts.push({ start: done, stop: start, matched: false });
    parts.push({ start, stop, matched: true });
    done = stop;
  }
  if (done < text.length) parts.push({ start: done, stop: text.length, matched: false });
  return parts;
}

// By a splitter's behaviour: whether two neighbouring parts are one word, given whether each is a match.
const JOINS = {
  Isolated: () => false,
  Removed: () => false,
  Contiguous: (before, after) => before === after,
  MergedWithPrevious: (before, after) => !before && after,
  MergedWithNext: (before, after) => before && !after,
};

function split({ pattern, behavior, invert }) {
  const regex = new RegExp(pattern, "gu"), joins = JOINS[behavior];
  return (stretch) => {
    const words = [];
    let before = null;
    for (const part of partsOf(stretch.text, regex)) {
      const matched = part.matched !== invert;
      if (before !== null && joins(before, matched)) words.at(-1).stop = part.stop;
      else if (!(matched && behavior === "Removed")) words.push(part);
      before = matched;
    }
    return words.map(({ start, stop }) => stretch.slice(start, stop));
  };
}

function replace({ pattern, content }) {
  const regex = new RegExp(pattern, "gu");
  return (stretch) => {
    const result = new Stretch();
    for (const { start, stop, matched } of partsOf(stretch.text, regex)) {
      if (matched) result.add(content, stretch.origins[Math.max(stop - 1, 0)]);
      else for (const [char, origin] of stretch.characters(start, stop)) result.add(char, origin);
    }
    return [result];
  };
}

function prepend({ content, once, onlyFirst }) {
  return (stretch) => {
    const { text, origins } = stretch;
    if ((once && text.startsWith(content)) || (onlyFirst && origins[0] > 0)) return [stretch];
    return [new Stretch(content + text, Array(content.length).fill(origins[0]).concat(origins))];
  };
}

const eachCharacter = (change) => (stretch) => [stretch.map(change)];
const spellInBytes = (char) => (char < "\x80" ? BYTE_SYMBOLS[char.charCodeAt(0)] : utf8(char).map((byte) => BYTE_SYMBOLS[byte]).join(""));

function surround({ pattern }) {
  const regex = new RegExp(pattern, "u");
  return eachCharacter((char) => (regex.test(char) ? ` ${char} ` : char));
}

const STEPS = {
  split,
  replace,
  prepend,
  surround,
  charsmap,
  unicode: unicodeForm,
  rewrite: ({ table }) => eachCharacter((char) => table[char] ?? char),
  bytes: () => eachCharacter(spellInBytes),
};

// These steps, one after another. A stretch that has become empty is dropped.
export function chain(descriptions) {
  const steps = descriptions.map((each) => STEPS[each.type](each));
  return (stretch) => steps.reduce((stretches, step) => stretches.flatMap(step).filter(({ text }) => text), [stretch]);
}
