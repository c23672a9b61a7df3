// A stretch of text on its way to the model, which remembers where each of its characters came from.
// `origins` has a number for each UTF-16 unit of `text`: the position, in code points, of a character of the typed text.

export class Stretch {
  constructor(text = "", origins = []) {
    this.text = text;
    this.origins = origins;
  }

  static of(text) {
    const whole = new Stretch();
    let position = 0;
    for (const char of text) whole.add(char, position++);
    return whole;
  }

  add(text, origin) {
    this.text += text;
    for (let unit = 0; unit < text.length; unit++) this.origins.push(origin);
  }

  slice(start, stop) {
    return new Stretch(this.text.slice(start, stop), this.origins.slice(start, stop));
  }

  // Yields each character with its origin.
  *characters(start = 0, stop = this.text.length) {
    for (const char of this.text.slice(start, stop)) {
      yield [char, this.origins[start]];
      start += char.length;
    }
  }

  // With `change(char)` in place of each character.
  map(change) {
    const changed = new Stretch();
    for (const [char, origin] of this.characters()) changed.add(change(char), origin);
    return changed;
  }
}
