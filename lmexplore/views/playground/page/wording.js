// Numbers in sentences.

export const digits = (number) => number.toLocaleString("en-US");
export const count = (number, one, several = `${one}s`) => `${digits(number)} ${number === 1 ? one : several}`;
