import { lastValueFrom } from 'rxjs';
import { createAgent, createReActAgent } from 'stepstream/agents';
import { anyDialect } from 'stepstream/dialects';
import { jsonFormat, read, tagFormat } from 'stepstream/formats';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, test } from 'vitest';
import { textOf } from '../support/events.js';
import { eventsAtEveryCut } from '../support/every-cut.js';

/** The answer, once it has proved to be what streamed. */
function answerOf(text, options) {
  const events = eventsAtEveryCut(text, options);
  const answer = events.at(-1).step.final_answer;
  expect(textOf(events, 'answerDelta')).toBe(answer);
  return answer;
}

describe.each([
  ['no labels', { labels: false }],
  ['a dialect', { dialect: anyDialect() }],
])('the indent of an answer with %s', (_name, options) => {
  test.each([
    ['    return x + 1', '    return x + 1'],
    ['\treturn x\n', '\treturn x'],
    ['\ufeff \r\n\r\n  a\r\n  b', '  a\r\n  b'],
    [' Hello', 'Hello'],
    ['  \nHello', 'Hello'],
    ['  <think>Hm</think>Hello', 'Hello'],
    ['<think>Hm</think>\n\n    return x', '    return x'],
  ])('in %j gives %j', (text, answer) => expect(answerOf(text, options)).toBe(answer));
});

test('a labelled answer is still trimmed, and its CRLF is LF', () => {
  expect(answerOf('Final Answer: a\r\nb')).toBe('a\nb');
  expect(answerOf('Final Answer:\n    4')).toBe('4');
});

test.each([
  ['In HTML, close it with </s>', { labels: false }, 'In HTML, close it with </s>'],
  ['Done.<|im_end|>', { labels: false }, 'Done.'],
  ['Done.</s>', { dialect: anyDialect() }, 'Done.'],
  ['Final Answer: Done.</s>', {}, 'Done.'],
])('the end of %j', (text, options, answer) => expect(answerOf(text, options)).toBe(answer));

describe.each([
  ['an agent', createAgent, {}],
  ['a dialect', createAgent, { dialect: anyDialect() }],
  ['redaction', createAgent, { redact: [{ match: 'secret', with: '#' }] }],
  ['no label', createReActAgent, { acceptUnlabelled: true }],
])('an output keeps CRLF, as read() does, with %s', (_name, create, options) => {
  test.each([
    [tagFormat({ file: {} }), '<file>\r\na\r\nb\r\n</file>', [{ body: 'a\r\nb' }]],
    [jsonFormat(), '{"text": "a\r\nb"}', { text: 'a\r\nb' }],
  ])('%#', async (output, text, value) => {
    const end = await lastValueFrom(create({ model: scriptedModel([text]), output, ...options }).run('Go'));
    expect(end.output).toMatchObject(value);
    expect(end.output).toEqual(read(text, output).value);
  });
});
