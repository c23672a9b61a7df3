// UTF-8, and the two ways in which a vocabulary spells a byte.

const isPrintable = (byte) => (byte > 0x20 && byte < 0x7f) || (byte > 0xa0 && byte !== 0xad);
const EVERY_BYTE = Array.from({ length: 256 }, (_, byte) => byte);
const HIDDEN_BYTES = EVERY_BYTE.filter((byte) => !isPrintable(byte));

export const hex = (number, digits = 2) => number.toString(16).padStart(digits, "0");

// A byte-level vocabulary has a printable character for each byte, and one with byte fallback has entries like <0x41>.
export const BYTE_SYMBOLS = EVERY_BYTE.map((byte) => String.fromCharCode(isPrintable(byte) ? byte : 256 + HIDDEN_BYTES.indexOf(byte)));
export const BYTE_PIECES = EVERY_BYTE.map((byte) => `<0x${hex(byte).toUpperCase()}>`);

const TO_UTF8 = new TextEncoder();
export const utf8 = (text) => [...TO_UTF8.encode(text)];

export function utf8Length(char) {
  const code = char.codePointAt(0);
  return code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
}

export function fromBase64(text) {
  const binary = atob(text), bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

// The ids of the entries for a text's bytes, or null if one is missing.
export function fallbackIds(text, idOf) {
  const ids = utf8(text).map((byte) => idOf(BYTE_PIECES[byte]));
  return ids.includes(undefined) ? null : ids;
}
