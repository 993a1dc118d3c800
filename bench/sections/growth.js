import assert from 'node:assert/strict';
import { from, lastValueFrom } from 'rxjs';
import { fromResponse, parseReAct, partialArguments } from 'stepstream';
import { compact, createAgent } from 'stepstream/agents';
import { compare, cpuTime, inFreshProcess } from '../lib/measure.js';
import { figure, ratio, table } from '../lib/report.js';
import { framesOf } from '../lib/wires.js';

const TOOLS = { go: Object.assign((input) => input, { sideEffects: true }) };
const go = (n, index = 0) => ({ type: 'toolCall', index, name: 'go', arguments: `{"n": ${n}}` });

function runOf(maxSteps, options) {
  return async () => {
    let step = 0;
    const model = () => [++step < maxSteps ? go(step) : 'Done'];
    return (await createAgent({ model, tools: TOOLS, maxSteps, ...options }).ask('Go')) === 'Done';
  };
}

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
  'A run of 80 steps': (scale) => runOf(80 * scale),
  'The same, with `compact` making summaries': (scale) =>
    runOf(80 * scale, { beforeStep: compact({ model: () => ['A summary'], maxTokens: 500 }) }),
  'The same, with `compact` below its limit': (scale) =>
    runOf(80 * scale, { beforeStep: compact({ maxTokens: 1e6 }) }),
  'A reply of 64 side effects, with checkpoints'(scale) {
    const maxActions = 64 * scale;
    return async () => {
      const replies = [Array.from({ length: maxActions }, (_, index) => go(index, index)), ['Done']];
      let saved = 0;
      const checkpoint = ({ changes }) => (saved += JSON.stringify(changes).length);
      const agent = createAgent({ model: () => replies.shift(), tools: TOOLS, maxActions });
      return (await agent.ask('Go', { checkpoint })) === 'Done' && saved > 0;
    };
  },
};

const rows = [];
for (const [name, prepare] of Object.entries(WORK)) {
  const check = (isRight) => assert.ok(isRight, name);
  const { small, large } = await compare({ small: prepare(1), large: prepare(10) }, check, 1, cpuTime);
  rows.push({ Work: name, 'Ten times as much takes': ratio(large, small) });
}
table('Growth', rows);
console.log(
  `\nA stalled SSE reader holds ${figure(inFreshProcess('stalled', [], ['--expose-gc']) / 2 ** 20)} MB for 8 million characters.`,
);
