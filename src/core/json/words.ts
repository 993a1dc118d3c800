export const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

const LITERALS = new Map(
  Object.entries({ true: 'true', false: 'false', null: 'null', True: 'true', False: 'false', None: 'null' }),
);
/** Dots and `<name>` stand for something that was left out, a hash may begin a comment, and a backtick may be a quote. */
const NOT_TEXT = /[{[()]|^`|\s#\s|\.\.\.|…|^(NaN|-?Infinity|undefined|nil|NULL|<[^<>]*>)$/;

export function isJsonLiteral(word: string): boolean {
  return JSON_NUMBER.test(word) || word === 'true' || word === 'false' || word === 'null';
}

/** Python's `True`, or a number such as `.5`, in JSON's spelling. Where it could be text, `+47` is no number. */
export function respellLiteral(word: string, mayBeText: boolean): string | undefined {
  const number = word
    .replace(/^\+/, '')
    .replace(/^(-?)\.(?=\d)/, (_dot, sign: string) => `${sign}0.`)
    .replace(/(?<=\d)\.$/, '');
  const isNumber = JSON_NUMBER.test(number) && !(mayBeText && word.startsWith('+'));
  return isNumber ? number : LITERALS.get(word);
}

export function isBareString(word: string): boolean {
  return /[\p{L}\d]/u.test(word) && !NOT_TEXT.test(word);
}
