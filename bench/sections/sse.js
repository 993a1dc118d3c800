import assert from 'node:assert/strict';
import OpenAI from 'openai';
import { lastValueFrom } from 'rxjs';
import { fromResponse, parseReAct } from 'stepstream';
import { compare } from '../lib/measure.js';
import { ratio, table, timing } from '../lib/report.js';
import { stepOf } from '../lib/steps.js';
import { framesOf, responseOf } from '../lib/wires.js';

const { text, tokens, value } = stepOf('answer', 4000);
const frames = framesOf('OpenAI Chat', { text: tokens });
const rows = [];

for (const framesPerRead of [1, 8, 64]) {
  const reads = Array.from({ length: Math.ceil(frames.length / framesPerRead) }, (_, index) =>
    new TextEncoder().encode(frames.slice(index * framesPerRead, (index + 1) * framesPerRead).join('')),
  );
  const respond = () => responseOf(reads);
  const client = new OpenAI({ apiKey: 'none', baseURL: 'http://127.0.0.1:1', fetch: async () => respond() });

  const contenders = {
    ours: async () => (await lastValueFrom(fromResponse(respond()).pipe(parseReAct()))).step.final_answer,
    async sdk() {
      let reply = '';
      const stream = await client.chat.completions.create({ model: 'm', messages: [], stream: true });
      for await (const { choices } of stream) reply += choices[0].delta.content ?? '';
      return reply;
    },
  };
  const check = (result, name) => assert.equal(result, name === 'sdk' ? text : value);
  const { ours, sdk } = await compare(contenders, check, tokens.length);
  rows.push({
    'Frames a read': framesPerRead,
    'stepstream, to events': timing(ours),
    '`openai`, decoding only': timing(sdk),
    'SDK ÷ stepstream': ratio(sdk, ours),
  });
}
table('Nanoseconds a token, from SSE bytes', rows);
