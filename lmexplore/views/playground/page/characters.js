// Makes whitespace, invisible characters and incomplete UTF-8 visible. It follows views/common/characters.py.

import { hex } from "../encoder/bytes.js";

const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&#34;", "'": "&#39;" };
const WHITESPACE_CLASSES = { " ": "lmx-sp", "\t": "lmx-tab", "\n": "lmx-nl" };
const INVISIBLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\udc80-\udcff]/u;
const INVISIBLE_OR_SPACE = new RegExp(`${INVISIBLE.source}|\\s`, "gu");
const PYTHON_ESCAPES = { "\t": "\\t", "\n": "\\n", "\r": "\\r", "\\": "\\\\" };
const STRAY_BYTES = 0xdc00; // A byte that is no whole character is held as this plus the byte, as in Python.
// One whole character, in bytes that are held as Latin-1.
const UTF8_CHARACTER =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf])[\x80-\xbf]/;
const CHARACTER_OR_BYTE = new RegExp(`${UTF8_CHARACTER.source}|[\\x80-\\xff]`, "g");

export const escapeHtml = (text) => text.replace(/[&<>"']/g, (char) => ENTITIES[char]);
export const marked = (text) => escapeHtml(text).replace(INVISIBLE_OR_SPACE, markOf);
export const isBlank = (text) => /^[\p{White_Space}\x1c-\x1f]+$/u.test(text);
const isStray = (code) => code >= STRAY_BYTES + 0x80 && code <= STRAY_BYTES + 0xff;

export function textOf(bytes) {
  const percentEncoded = (latin1) => [...latin1].map((char) => `%${hex(char.charCodeAt(0))}`).join("");
  const decode = (latin1) => (latin1[1] ? decodeURIComponent(percentEncoded(latin1)) : String.fromCharCode(STRAY_BYTES + latin1.charCodeAt(0)));
  return bytes.map((byte) => String.fromCharCode(byte)).join("").replace(CHARACTER_OR_BYTE, decode);
}

// A token for a tooltip, quoted as Python quotes it.
export function readable(bytes) {
  const text = textOf(bytes), quote = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escaped = text.replace(/(?! )[\p{C}\p{Z}\\]/gu, (char) => {
    const code = char.codePointAt(0);
    if (code < 0x100 || isStray(code)) return PYTHON_ESCAPES[char] ?? `\\x${hex(code & 0xff)}`;
    return code < 0x10000 ? `\\u${hex(code, 4)}` : `\\U${hex(code, 8)}`;
  });
  return quote + escaped.replaceAll(quote, `\\${quote}`) + quote;
}

function markOf(char) {
  const code = char.charCodeAt(0);
  if (WHITESPACE_CLASSES[char]) return `<span class="${WHITESPACE_CLASSES[char]}">${char}</span>`;
  if (isStray(code)) return `<span class="lmx-hex">${hex(code & 0xff).toUpperCase()}</span>`;
  if (!INVISIBLE.test(char)) return `<span class="lmx-sp lmx-wide">${char}</span>`;
  const kept = { "\r": "&#13;", "\0": "" }[char] ?? char, label = char === "\r" ? "CR" : `U+${hex(code, 4).toUpperCase()}`;
  return `<span class="lmx-unseen" data-code="${label}"><span>${kept}</span></span>`;
}
