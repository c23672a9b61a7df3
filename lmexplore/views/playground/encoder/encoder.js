// The browser's engine: text to ids, for a tokenizer that tokenization/browser/ has written as a program.
// It takes the steps of the `tokenizers` library in the same order, and tests hold it to that library's ids.
//
// A model is a function from a word, and its length in bytes, to tokens: each an id, and its start and stop in bytes.

import { addedTokenFinder } from "./added_tokens.js";
import { bpe } from "./bpe.js";
import { utf8, utf8Length } from "./bytes.js";
import { entriesOf } from "./entries.js";
import { chain } from "./steps.js";
import { Stretch } from "./stretch.js";
import { unigram } from "./unigram.js";
import { tokenDescriber } from "./vocabulary.js";
import { wordLevel } from "./word.js";
import { wordpiece } from "./wordpiece.js";

const MODELS = { BPE: bpe, WordPiece: wordpiece, Unigram: unigram, WordLevel: wordLevel };

function originsByByte(stretch) {
  const origins = [];
  for (const [char, origin] of stretch.characters()) for (let left = utf8Length(char); left; left--) origins.push(origin);
  return origins;
}

// If the pieces spell the text, their lengths say exactly where each lies, even for fallback bytes. Otherwise null.
function spansByLength(whole, pieces) {
  const bytes = utf8(whole.text), origins = originsByByte(whole), spans = [];
  let done = 0;
  for (const piece of pieces) {
    if (!piece.every((byte, at) => byte === bytes[done + at])) return null;
    spans.push([origins[done], origins[(done += piece.length) - 1] + 1]);
  }
  return done === bytes.length ? spans : null;
}

export function encoderOf(program, vocabulary) {
  const entries = entriesOf(program.model, vocabulary.spellings), describe = tokenDescriber(vocabulary);
  const model = MODELS[program.model.type](program.model, entries);
  const findAsTyped = addedTokenFinder(program.added.filter(({ normalized }) => !normalized));
  const findNormalized = addedTokenFinder(program.added.filter(({ normalized }) => normalized));
  const normalize = chain(program.normalizers), preTokenize = chain(program.preTokenizers);
  let lastWords = new Map(); // the tokens of each word of the last text, since a keystroke changes few of them

  function wordsOf(whole, readSpecials) {
    const stages = [normalize, (stretch) => findNormalized(stretch, readSpecials), preTokenize];
    const through = (parts, stage) => parts.flatMap((part) => (part.id === undefined ? stage(part) : part));
    return stages.reduce(through, findAsTyped(whole, readSpecials));
  }

  // The ids of a text, and the code points that each token touches.
  function encode(text, readSpecials = false) {
    const whole = Stretch.of(text), words = new Map(), ids = [], spans = [];
    for (const word of wordsOf(whole, readSpecials)) {
      const origins = originsByByte(word), isAdded = word.id !== undefined;
      if (!isAdded && !words.has(word.text)) words.set(word.text, lastWords.get(word.text) ?? model(word.text, origins.length));
      for (const [id, start, stop] of isAdded ? [[word.id, 0, origins.length]] : words.get(word.text)) {
        ids.push(id);
        spans.push([origins[start] ?? origins.at(-1), (origins[stop - 1] ?? origins.at(-1)) + 1]);
      }
    }
    lastWords = words;
    const exact = vocabulary.decodesByJoining && spansByLength(whole, ids.map((id) => describe(id).piece));
    return { ids, spans: exact || spans };
  }

  function resize(size) {
    entries.resize(size);
    lastWords = new Map();
  }

  return { encode, resize, describe, shownId: entries.shownId, lastMerge: entries.lastMerge };
}
