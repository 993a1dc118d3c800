import fc from 'fast-check';
import { fromResponse } from 'stepstream';
import { expect, test } from 'vitest';
import { randomRuns } from '../../support/depth.js';
import { responseOf, summarise } from '../../support/replies.js';
import { bodyOf, PROVIDERS } from '../../support/wire.js';

test.each(PROVIDERS)(
  "%s's text is the same wherever its bytes are split, byte order marks included",
  (provider) => {
    const text = ['a', 'é', '\uFEFF', '水b', '😀', 'c'];
    const bytes = Buffer.from(`\uFEFF${bodyOf(provider, { text })}`);
    return fc.assert(
      fc.asyncProperty(fc.array(fc.nat(6), { minLength: 20 }), async (sizes) => {
        const pieces = [];
        for (let at = 0, size = 1; at < bytes.length; at += size) {
          size = [...sizes, 1][pieces.length % (sizes.length + 1)];
          pieces.push(bytes.subarray(at, at + size));
        }
        expect((await summarise(fromResponse(responseOf(pieces)))).text).toBe(text.join(''));
      }),
      { numRuns: randomRuns(10) },
    );
  },
);
