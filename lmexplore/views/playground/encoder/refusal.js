// A text for which the encoder has no ids, or none that it is sure of. The message is shown in the tokenizer's row.

export class Refusal extends Error {}

export function unknownId({ unkId }) {
  if (unkId === null) throw new Refusal("Part of this text is not in its vocabulary, and it has no unknown token.");
  return unkId;
}
