import { inspect } from 'node:util';

/** Any four of its capitals in a row are a leak, so a part of it is found too. */
export const SECRET = `sk-${'QZ'.repeat(12)}`;
export const redact = [{ match: /\bsk-\w{20,}/, with: '[key]' }];

/** The places in a value that hold part of the secret. It looks in errors' own properties too. */
export function leaksIn(value) {
  const options = { depth: null, maxArrayLength: null, maxStringLength: null, showHidden: true };
  return inspect(value, options).match(/.{0,60}(QZQ|ZQZ)/g) ?? [];
}

/** Text in chunks of three characters. */
export const chunked = (text, fields) =>
  text.match(/[^]{1,3}/g).map((piece) => ({ type: 'text', text: piece, ...fields }));
