import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { failure, mockClient, sent, toolOf, user } from '../../support/providers.js';
import { collect } from '../../support/replies.js';
import { PROVIDERS } from '../../support/wire.js';

const tools = [toolOf('go')];
const turnsOf = ({ messages, input, contents }) => messages ?? input ?? contents;
const round = (id, result = {}) => {
  const toolCall = { id, name: 'go', arguments: '{}' };
  return [
    { role: 'assistant', content: '', toolCalls: [toolCall] },
    { role: 'tool', content: 'ok', toolCall, ...result },
  ];
};

describe('any history', () => {
  const content = fc.constantFrom('', ' ', 'a ', 'half \ud83d', '\\ud83d 😀');
  const call = fc.record({
    id: fc.constantFrom('a', 'functions.go:0', 'x'.repeat(70), 'abcDEF123', ''),
    name: fc.constant('go'),
    arguments: fc.constantFrom('{}', '', '[1', '{"a":"\\ud83d"}'),
  });
  const history = fc.array(
    fc.oneof(
      fc.record({ role: fc.constant('user'), content }),
      fc.record({ role: fc.constant('assistant'), content, toolCalls: fc.array(call, { maxLength: 2 }) }),
      fc.record({ role: fc.constant('tool'), content, toolCall: call }),
    ),
    { maxLength: 8 },
  );
  const CALL = /(?<="id":")[^"]*|(?<="function_call","call_id":")[^"]*/g;
  const RESULT = /(?<="tool_(?:use|call)_id":")[^"]*|(?<="function_call_output","call_id":")[^"]*/g;

  test.each([
    ['anthropic', 'm', /^[\w-]+$/],
    ['openai-chat', 'm', /^.{1,40}$/],
    ['openai-chat', 'mistral-large', /^[a-z\d]{9}$/i],
    ['openai-responses', 'm', /^.{1,64}$/],
    ['gemini', 'm'],
    ['ollama', 'm'],
  ])('is one that %s takes for %s', (provider, model, form) =>
    fc.assert(
      fc.asyncProperty(history, async (messages) => {
        const { body } = await sent(provider, { messages, tools }, { model });
        const json = JSON.stringify(turnsOf(body));
        expect(json.replaceAll('\\\\', '')).not.toContain('\\ud83d');
        const roles = turnsOf(body).map(({ role, type }) => role ?? type);
        expect(roles.join()).not.toMatch(model === 'm' ? /user,user/ : /(user|tool),user/);
        if (!form) return;
        const ids = json.match(CALL) ?? [];
        expect([...new Set(ids)].filter((id) => form.test(id))).toEqual([...ids]);
        expect([...(json.match(RESULT) ?? [])]).toEqual([...ids]);
      }),
    ),
  );
});

test.each(PROVIDERS)('what %s is sent only grows, from step to step and turn to turn', async (provider) => {
  const messages = [{ role: 'system', content: 'S' }, user];
  const { model, bodies } = mockClient(provider);
  for (const more of [
    [],
    round('a.0'),
    round('a.0'),
    [{ role: 'assistant', content: 'Done ' }, user],
    round('b'),
  ]) {
    messages.push(...more);
    await collect(model({ messages: [...messages], tools, cache: { key: 'k' } }));
  }
  const split = bodies.map((body) => {
    const turns = JSON.stringify(turnsOf(body));
    return { turns: turns.slice(0, -1), rest: JSON.stringify(body).replace(turns, '') };
  });
  for (const [index, { turns, rest }] of split.slice(0, -1).entries())
    expect([split[index + 1].turns.slice(0, turns.length), split[index + 1].rest]).toEqual([turns, rest]);
});

test("a server that turns out to have Mistral's rules gets ids of that form", async () => {
  const refusal = failure(400, 'Tool call id was a but must be a-z, A-Z, 0-9, with a length of 9.');
  const { bodies } = await sent('openai-chat', { messages: [user, ...round('a')] }, {}, [refusal]);
  expect(bodies.map(({ messages }) => messages[2].tool_call_id.length)).toEqual([1, 9]);
});

test('a reply that Anthropic is to go on with does not end in white space', async () => {
  const { body } = await sent('anthropic', { messages: [user, { role: 'assistant', content: 'It is ' }] });
  expect(body.messages[1].content).toBe('It is');
});

describe('files', () => {
  const url = 'data:application/pdf;base64,JVBERg==';
  const pdf = { type: 'file', url, mediaType: 'application/pdf', name: 'a.pdf' };
  const asking = (part) => ({ ...user, parts: [{ type: 'text', text: 'Hi' }, part] });
  const places = (part) => [[asking(part)], [user, ...round('a', { parts: [part] })]];

  test.each([
    ['openai-chat', { type: 'file', file: { filename: 'a.pdf', file_data: url } }],
    ['openai-responses', { type: 'input_file', filename: 'a.pdf', file_data: url }],
    [
      'anthropic',
      {
        type: 'document',
        source: { type: 'base64', media_type: pdf.mediaType, data: 'JVBERg==' },
        title: 'a.pdf',
      },
    ],
    ['gemini', { inlineData: { mimeType: pdf.mediaType, data: 'JVBERg==' } }],
  ])("a PDF goes to %s in a user's message and in a result", async (provider, form) => {
    for (const messages of places(pdf))
      expect(JSON.stringify((await sent(provider, { messages })).body)).toContain(JSON.stringify(form));
  });

  test.each(PROVIDERS)('a text file goes to %s as text', async (provider) => {
    for (const text of [`;base64,${Buffer.from('é 1%</file>').toString('base64')}`, ',é%201%</file>']) {
      const file = { type: 'file', url: `data:text/csv${text}`, mediaType: 'text/csv', name: 'a.csv' };
      for (const messages of places(file))
        expect(JSON.stringify((await sent(provider, { messages })).body)).toContain(
          JSON.stringify('<file name="a.csv">\né 1%<\\/file>\n</file>').slice(1, -1),
        );
    }
  });

  test.each(PROVIDERS)(
    'one that %s has no form for is an error, and later a placeholder',
    async (provider) => {
      const zip = {
        type: 'file',
        url: 'data:application/zip;base64,UEs=',
        mediaType: 'application/zip',
        name: 'a.zip',
      };
      for (const messages of places(zip)) {
        const { error, bodies } = await sent(provider, { messages });
        expect([error.message, bodies]).toEqual([
          `${provider} cannot take the file "a.zip" (application/zip)`,
          [],
        ]);
        const later = await sent(provider, { messages: [...messages, user] });
        expect(JSON.stringify(later.body)).toMatch(/a\.zip.*is left out/);
      }
    },
  );

  test('one that a compatible server refuses is named in the error', async () => {
    const refusal = failure(400, 'unsupported content[].type');
    expect((await sent('openai-chat', { messages: [asking(pdf)] }, {}, [refusal])).error.message).toContain(
      'a.pdf',
    );
  });

  test.each(PROVIDERS)(
    '%s gets no image of a type that it refuses, and the true type of others',
    async (provider) => {
      const bodyWith = async (image) =>
        JSON.stringify((await sent(provider, { messages: [asking({ type: 'image', url: image })] })).body);
      expect(await bodyWith('data:image/bmp;base64,Qk0=')).not.toContain('Qk0=');
      expect(await bodyWith('data:image/bmp;base64,iVBORw0K')).toMatch(/^(?!.*bmp).*iVBORw0K/);
    },
  );

  test("an image in an assistant's message is a placeholder", async () => {
    const drawn = { ...asking({ type: 'image', url: 'data:image/png;base64,QUJD' }), role: 'assistant' };
    const { body } = await sent('anthropic', { messages: [user, drawn, user] });
    expect(body.messages[1].content[1].text).toContain('left out');
  });
});
