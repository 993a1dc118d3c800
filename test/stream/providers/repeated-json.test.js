import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJson } from '../../../src/core/json/values.js';
import { repeatedJsonParser } from '../../../src/stream/providers/framing/repeated-json.js';
import { randomRuns } from '../../support/depth.js';

const ENVELOPES = [
  (a, b) => `{"choices":[{"delta":{"content":"${a}"}}],"obfuscation":"${b}"}`,
  (a, b) => `{"text": "${a}", "other": "${b}"}`,
  (a, b) => `{"text":"${a}","text":"${b}"}`,
  (a, b) => `{"__proto__":{"text":"${a}"},"1":{"text":"${b}"}}`,
  (a, b) => `{"sequence_number":${a.replace('same', '17')},"delta":"${b}"}`,
  (a) => `{"text":"${a}`,
];
const pieces = fc.constantFrom(
  'a',
  '0',
  '水',
  '\\n',
  '\\"',
  '\\\\',
  '\\u0000',
  '\\',
  '"',
  '\t',
  '"}',
  '","text":"',
  '"},"x":{"y":"',
);
const values = fc.oneof(
  fc.constant('same'),
  fc.array(pieces, { maxLength: 3 }).map((parts) => parts.join('')),
);

test('a reused payload is always what JSON.parse gives', () => {
  let reuses = 0;
  const property = fc.property(
    fc.constantFrom(...ENVELOPES),
    fc.array(fc.tuple(values, values), { maxLength: 20 }),
    (envelope, pairs) => {
      const parse = repeatedJsonParser();
      let previous;
      for (const json of pairs.map((pair) => envelope(...pair))) {
        const payload = parse(json);
        expect(JSON.stringify(payload)).toBe(JSON.stringify(parseJson(json)));
        if (payload && payload === previous) reuses++;
        previous = payload;
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: randomRuns(1000) });
  expect(reuses).toBeGreaterThan(randomRuns(100));
});
