import '../lib/offline.js';
import assert from 'node:assert/strict';
import { hermesToolMiddleware, qwen3CoderToolMiddleware } from '@ai-sdk-tool/parser';
import { wrapLanguageModel } from 'ai';
import { createStepParser } from 'stepstream';
import { toolCallMiddleware } from 'stepstream/adapters';
import { anyDialect, hermes, qwenXml } from 'stepstream/dialects';
import { floor, listener } from '../lib/floor.js';
import { compare } from '../lib/measure.js';
import { ratio, table, timing } from '../lib/report.js';
import { prose, valueOf } from '../lib/steps.js';

const parameters = { type: 'object', properties: { content: { type: 'string' } } };
const tools = [{ type: 'function', function: { name: 'write', description: 'Writes.', parameters } }];
const CASES = [
  {
    name: 'Hermes',
    create: hermes,
    peer: hermesToolMiddleware,
    write: (content) =>
      `<tool_call>\n${JSON.stringify({ name: 'write', arguments: { content } })}\n</tool_call>`,
  },
  {
    name: 'Qwen XML',
    create: qwenXml,
    peer: qwen3CoderToolMiddleware,
    write: (content) =>
      `<tool_call>\n<function=write>\n<parameter=content>\n${content}\n</parameter>\n</function>\n</tool_call>`,
  },
  { name: '`anyDialect` on prose', create: anyDialect, write: (content) => content },
];

function core(dialect, chunks) {
  const parser = createStepParser(listener, { dialect });
  for (const chunk of chunks) parser.push(chunk);
  return valueOf(parser.end());
}

/** The input of the call that a middleware finds in a model's stream. */
async function throughMiddleware(middleware, chunks) {
  const parts = [
    { type: 'text-start', id: 't' },
    ...chunks.map((delta) => ({ type: 'text-delta', id: 't', delta })),
    { type: 'text-end', id: 't' },
    { type: 'finish', finishReason: { unified: 'stop' }, usage: {} },
  ];
  const doStream = async () => ({ stream: ReadableStream.from(parts) });
  const model = wrapLanguageModel({ model: { specificationVersion: 'v3', doStream }, middleware });
  const { stream } = await model.doStream({
    prompt: [{ role: 'user', content: [{ type: 'text', text: 'Go' }] }],
    tools: [{ type: 'function', name: 'write', description: 'Writes.', inputSchema: parameters }],
  });
  let input;
  for await (const part of stream) if (part.type === 'tool-call') ({ input } = part);
  return input;
}

const rows = [];
for (const { name, create, peer, write } of CASES) {
  for (const size of [4000, 40_000]) {
    const content = prose(size);
    const text = write(content);
    const chunks = text.match(/[^]{1,4}/g);
    const dialect = create({ tools });
    const check = (result, contender) =>
      contender === 'floor'
        ? assert.equal(result, text)
        : assert.equal(peer ? JSON.parse(result).content : result, content);
    const alone = await compare(
      { floor: () => floor(chunks), core: () => core(dialect, chunks) },
      check,
      chunks.length,
    );
    const middlewares = {
      ours: () => throughMiddleware(toolCallMiddleware(create()), chunks),
      theirs: () => throughMiddleware(peer, chunks),
    };
    const { ours, theirs } = peer ? await compare(middlewares, check, chunks.length) : {};
    rows.push({
      Reply: `${name}, ${size / 1000} kB`,
      Core: timing(alone.core),
      'Core ÷ floor': ratio(alone.core, alone.floor),
      Middleware: peer ? timing(ours) : '',
      '@ai-sdk-tool/parser ÷ middleware': peer ? ratio(theirs, ours) : '',
    });
  }
}
table('Nanoseconds a chunk of 4 characters', rows);
