import { fromResponse, parseReAct, runTools } from 'stepstream';
import { describe, expect, test } from 'vitest';
import { randomPieces } from '../../support/events.js';
import { collect, responseOf, summarise } from '../../support/replies.js';
import { bodyOf, chatDelta, chatEnd, chatText, PROVIDERS } from '../../support/wire.js';

const REPLIES = {
  answer: { reasoning: '想一想', text: ['Final Answer: 水獭', ' 🦦', ' swim'] },
  'plain input': { text: ['Action: go\nAction Input: 水', '獭 and', ' more'] },
  'native call': { text: ['Let me see.'], call: { name: 'go', arguments: ['{"q":', '"水獭"}'] } },
};
const bytesOf = (text) => new TextEncoder().encode(text);
const read = (body, options, init) => summarise(fromResponse(responseOf([body], init), options));

describe.each(PROVIDERS)('%s', (provider) => {
  test.each(Object.entries(REPLIES))('reads a reply with %s, in pieces of any size', async (_name, reply) => {
    const { reasoning = '', text, call } = reply;
    for (const longest of [1, 7, 10_000]) {
      const pieces = randomPieces(bytesOf(bodyOf(provider, reply)), 1, longest);
      expect(await summarise(fromResponse(responseOf(pieces)))).toMatchObject({
        text: text.join(''),
        reasoning,
        toolCalls: call ? [{ name: 'go', arguments: call.arguments.join('') }] : [],
        finish: { reason: call ? 'toolCall' : 'stop', usage: { inputTokens: 11, outputTokens: 7 } },
      });
    }
  });

  test.each(Object.entries(REPLIES))(
    'a reply with %s, cut at any byte, is whole or an error',
    async (_name, reply) => {
      const bytes = bytesOf(bodyOf(provider, reply));
      const inputs = new Set();
      const tools = runTools({ go: (input) => inputs.add(input) });
      const settle = async (length) => {
        const { events, error } = await collect(
          fromResponse(responseOf([bytes.slice(0, length)])).pipe(parseReAct(), tools),
        );
        return error?.code ?? events.find(({ type }) => type === 'settled').step;
      };
      const whole = await settle(bytes.length);
      for (let length = 0; length < bytes.length; length++)
        expect([whole, 'incomplete_stream']).toContainEqual(await settle(length));
      expect([...inputs]).toEqual(whole.is_final ? [] : [whole.action_input]);
    },
  );

  test('reports a token limit', async () => {
    expect((await read(bodyOf(provider, { text: ['a'], isCut: true }), { provider })).finish.reason).toBe(
      'length',
    );
  });
});

test.each([
  ['OpenAI Chat', chatDelta({ refusal: 'No.' }) + chatEnd()],
  ['a content filter', chatEnd('content_filter')],
  [
    'Responses',
    'data: {"type":"response.refusal.delta","delta":"No."}\n\ndata: {"type":"response.completed"}\n\n',
  ],
  ['Anthropic', bodyOf('anthropic', {}).replace('end_turn', 'refusal')],
  ['a prompt that Gemini blocks', 'data: {"promptFeedback":{"blockReason":"SAFETY"}}\n\n'],
])('a refusal is no empty success: %s', async (_name, body) => {
  expect((await read(body)).finish.reason).toBe('filtered');
});

test.each([
  [
    'an error in a 200 stream',
    `${chatText('a')}data: {"error":{"message":"Overloaded"}}\n\n`,
    'provider_error',
    'Overloaded',
  ],
  [
    'an error event',
    'event: error\ndata: {"type":"error","error":{"message":"Busy"}}\n\n',
    'provider_error',
    'Busy',
  ],
  [
    'a bare error between events',
    `${chatText('a')}{\n "error": {"message": "Quota"}\n}\n`,
    'provider_error',
    'Quota',
  ],
  [
    "Ollama's error line",
    `${bodyOf('ollama', { text: ['a'] }).split('\n')[0]}\n{"error":"No memory"}\n`,
    'provider_error',
    'No memory',
  ],
  ['malformed JSON', 'data: {oops\n\n', 'malformed_stream', '{oops'],
  ['an HTML page', '\n<!doctype html><p>Log in', 'not_a_stream', 'HTML'],
  [
    'a reply that was not streamed',
    '{"choices":[{"message":{"content":"a"}}]}',
    'not_a_stream',
    'JSON document',
  ],
  ['plain text', 'Bad gateway', 'not_a_stream', 'Bad gateway'],
  ['an empty body', '', 'incomplete_stream', 'no event'],
  ['an event past the limit', chatText('a'.repeat(2000)), 'event_too_large', '1000'],
])('%s', async (_name, body, code, cause) => {
  const { error } = await read(body, { maxEventLength: 1000 });
  expect(error).toMatchObject({ code, message: expect.stringContaining(cause) });
});

test("an HTTP error has the status and the provider's message, less any key", async () => {
  const { error } = await read('{"error":{"message":"Bad key sk-abcdefgh12345"}}', {}, { status: 401 });
  expect(error).toMatchObject({ code: 'http_error', status: 401, message: 'HTTP 401: Bad key [redacted]' });
});

test('a byte-order mark, comments and CRLF change nothing', async () => {
  const body = `\ufeff: hello\n\n${chatText('a')}\n\n${chatEnd()}`.replaceAll('\n', '\r\n');
  expect(await read(body)).toMatchObject({ text: 'a', finish: { reason: 'stop' } });
});
