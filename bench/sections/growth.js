import assert from 'node:assert/strict';
import { from, lastValueFrom } from 'rxjs';
import { fromResponse, parseReAct, partialArguments } from 'stepstream';
import { createAgent } from 'stepstream/agents';
import { compare, inFreshProcess } from '../lib/measure.js';
import { figure, ratio, table } from '../lib/report.js';
import { framesOf } from '../lib/wires.js';

/** Each gives, for a size, a function that does the work and says whether its result is right. */
const WORK = {
  '`partialArguments` on a number, 10,000 digits'(scale) {
    const chunks = ['Action: go\nAction Input: {"n": 0.', ...Array(2500 * scale).fill('3333'), '}'];
    return async () =>
      JSON.stringify(await lastValueFrom(from(chunks).pipe(parseReAct(), partialArguments()))).includes(
        '0.3333',
      );
  },
  'SSE with bare carriage returns in one piece, 1,000 frames'(scale) {
    const body = framesOf('OpenAI Chat', { text: Array(1000 * scale).fill('a') })
      .join('')
      .replaceAll('\n', '\r');
    return async () => (await lastValueFrom(fromResponse(new Response(body)))).reason === 'stop';
  },
  'A run of 100 steps'(scale) {
    const steps = 100 * scale;
    return async () => {
      let step = 0;
      const model = () =>
        ++step < steps ? [{ type: 'toolCall', index: 0, name: 'go', arguments: `{"n": ${step}}` }] : ['Done'];
      return (
        (await createAgent({ model, tools: { go: (input) => input }, maxSteps: steps }).ask('Go')) === 'Done'
      );
    };
  },
};

const rows = [];
for (const [name, prepare] of Object.entries(WORK)) {
  const { small, large } = await compare({ small: prepare(1), large: prepare(10) }, (isRight) =>
    assert.ok(isRight, name),
  );
  rows.push({ Work: name, 'Ten times as much takes': ratio(large, small) });
}
table('Growth', rows);
console.log(
  `\nA stalled SSE reader holds ${figure(inFreshProcess('stalled', [], ['--expose-gc']) / 2 ** 20)} MB for 8 million characters.`,
);
