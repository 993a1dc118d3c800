import '../lib/offline.js';
import assert from 'node:assert/strict';
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import { streamText } from 'ai';
import { anthropic, openaiChat, openaiResponses, toSSEResponse } from 'stepstream';
import { createAgent } from 'stepstream/agents';
import { compare } from '../lib/measure.js';
import { ratio, table, timing } from '../lib/report.js';
import { prose, tokensOf } from '../lib/steps.js';
import { framesOf, responseOf } from '../lib/wires.js';

const ANSWER = prose(4000);
const tokens = tokensOf(ANSWER);
const CLIENTS = {
  'OpenAI Chat': [openaiChat, (options) => createOpenAI(options).chat('m')],
  Anthropic: [anthropic, (options) => createAnthropic(options)('m')],
  'OpenAI Responses': [openaiResponses, (options) => createOpenAI(options).responses('m')],
};

async function drain({ body }) {
  const pieces = [];
  const reader = body.getReader();
  for (let read; !(read = await reader.read()).done;) pieces.push(read.value);
  return pieces;
}

/** The least that a relay does: bytes to text and back, through one more stream. */
function barePipe({ body }) {
  const [decoder, encoder] = [new TextDecoder(), new TextEncoder()];
  const transform = (bytes, sink) => sink.enqueue(encoder.encode(decoder.decode(bytes, { stream: true })));
  return new Response(body.pipeThrough(new TransformStream({ transform })));
}

function answerIn(pieces) {
  const payloads = Buffer.concat(pieces)
    .toString()
    .match(/(?<=^data: )\{.*/gm);
  return payloads
    .map((json) => JSON.parse(json))
    .flatMap(({ type, delta }) => (type === 'text-delta' ? delta : []))
    .join('');
}

const rows = [];
for (const [wire, [ourClient, theirClient]] of Object.entries(CLIENTS)) {
  const frames = framesOf(wire, { text: tokens });
  const reads = frames.map((frame) => new TextEncoder().encode(frame));
  const options = { apiKey: 'none', fetch: async () => responseOf(reads) };
  const agent = createAgent({ model: ourClient({ model: 'm', baseUrl: 'http://127.0.0.1:1', ...options }) });
  const model = theirClient({ baseURL: 'http://127.0.0.1:1', ...options });

  const contenders = {
    pipe: () => drain(barePipe(responseOf(reads))),
    ours: () => drain(toSSEResponse(agent.run('Go'), { protocol: 'ai-sdk' })),
    sdk: () => drain(streamText({ model, prompt: 'Go' }).toUIMessageStreamResponse()),
  };
  const check = (pieces, name) =>
    name === 'pipe'
      ? assert.equal(Buffer.concat(pieces).toString(), frames.join(''))
      : assert.equal(answerIn(pieces), ANSWER);
  const { pipe, ours, sdk } = await compare(contenders, check, tokens.length);
  rows.push({
    Wire: wire,
    'Bare pipe': timing(pipe),
    stepstream: timing(ours),
    'AI SDK': timing(sdk),
    'AI SDK ÷ ours': ratio(sdk, ours),
    'Ours ÷ pipe': ratio(ours, pipe),
  });
}
table("Nanoseconds a token, from a provider's bytes to useChat's", rows);
