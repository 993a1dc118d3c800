import { anthropic, openaiChat } from 'stepstream';
import { createAgent } from 'stepstream/agents';
import { expect, test } from 'vitest';
import { leaksIn, redact, SECRET } from '../../support/secrets.js';
import { ran } from '../../support/steps.js';
import { bodyOf, chatDelta, chatEnd, named } from '../../support/wire.js';

/** Runs an agent whose client is answered with these bodies. Gives its events and the second request. */
async function exchange(client, ...bodies) {
  const requests = [];
  const fetch = async (_url, { body }) => new Response(bodies[requests.push(body) - 1]);
  const model = client({ model: 'm', apiKey: 'key', baseUrl: 'http://127.0.0.1:1', fetch });
  const { events } = await ran(createAgent({ model, tools: { look: () => 'ok' }, redact }));
  return { events, sent: requests[1] };
}

test.each([
  ['reasoning_content', (text) => text],
  ['reasoning_details', (text) => [{ type: 'reasoning.text', index: 0, text }]],
])('unsigned %s is stored and sent back redacted', async (field, valueOf) => {
  const call = { index: 0, id: 'a', function: { name: 'look', arguments: '{}' } };
  const first = [
    ...[SECRET.slice(0, 9), SECRET.slice(9)].map((text) => chatDelta({ [field]: valueOf(text) })),
    chatDelta({ tool_calls: [call] }),
    chatEnd('tool_calls'),
  ];
  const { events, sent } = await exchange(
    openaiChat,
    first.join(''),
    `${chatDelta({ content: 'Done' })}${chatEnd()}`,
  );
  expect(leaksIn(events)).toEqual([]);
  expect(JSON.parse(sent).messages.at(-2)[field]).toEqual(valueOf('[key]'));
});

/** An exchange with Anthropic whose first reply has this block before its call. */
function afterBlock(kept) {
  const blocks = [kept, { type: 'tool_use', id: 'a', name: 'look', input: {} }];
  const first = [
    { type: 'message_start', message: {} },
    ...blocks.flatMap((block, index) => [
      { type: 'content_block_start', index, content_block: block },
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: 'tool_use' } },
    { type: 'message_stop' },
  ];
  return exchange(anthropic, first.map(named).join(''), bodyOf('anthropic', { text: ['Done'] }));
}

test("Anthropic's summary is stored and sent back redacted", async () => {
  const { events, sent } = await afterBlock({ type: 'compaction', content: SECRET, encrypted_content: 'e' });
  expect(JSON.parse(sent).messages[1].content[0]).toEqual({
    type: 'compaction',
    content: '[key]',
    encrypted_content: 'e',
  });
  expect(leaksIn(events)).toEqual([]);
});

test("Anthropic's signed thinking is sent back as it came, and is only in the messages", async () => {
  const thinking = { type: 'thinking', thinking: SECRET, signature: 'signed' };
  const { events, sent } = await afterBlock(thinking);
  expect(JSON.parse(sent).messages[1].content[0]).toEqual(thinking);
  expect(events).toContainEqual({ type: 'reasoningDelta', text: '[key]' });
  expect(leaksIn(events.map((event) => ({ ...event, messages: undefined })))).toEqual([]);
});
