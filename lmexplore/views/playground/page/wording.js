// Numbers in sentences.

export const digits = new Intl.NumberFormat("en-US").format;
export const count = (number, one, several = `${one}s`) => `${digits(number)} ${number === 1 ? one : several}`;
