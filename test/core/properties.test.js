import fc from 'fast-check';
import { parseStep } from 'stepstream/core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { randomRuns } from '../support/depth.js';
import { joinDeltas, parsed, textOf } from '../support/events.js';

// prettier-ignore
const PIECES = [
  'Thought:', '\nThought: ', 'Action:', '\nAction: ', '\nAction: go\n', 'Action Input:', '\nAction Input: ',
  'Final Answer:', '\nFinal Answer: ', '\nObservation:', '\nInput:', '\n**Action:', '\n**Final Answer: ', '\naction: ',
  '\n## ', '\n## Thought\n', '\n## Action', '1. ', '__', '**', '*', 'Act', 'ion', ' Input', 'Final', ' Answer', '\nObs', 'erv', 'Thought 2', ':', '：', 'A', 'F',
  '```', '\n```', '\n```\n', '```json\n', '````', '`', '"', "'", '\\', '\\n', '\\u00e9', '\\ud83e', '\\udda6', '\\u0',
  '{', '}', '{"', '{}', '(', ')', '[', ']', ',', '{"action": "go"', '{"action": "Final Answer", ', '"action": "b"',
  '"action_input": ', '"action_input": "', 'null', 'Finish[', 'go(', 'None', '<think>', '</think>', '<', '思考：', '行动：',
  '\n- ', '\n2. ', '\n> ', '_', '\u00a0', ' Observation:', '\nPAUSE', '<|im_end|>', '<s>', '</s>', '["', '[1', '{a:', 'go: ', ' an',
  '\nAction: go\nAction Input: ', '\nAction: go(', '\nAction: finish(', '\nAction: {"action": "go", "action_input": "', '"name": "go", "args": ', '\\f', '\\d', '[THINK]', '，',
  '\n', '\n', '\r\n', '\r', ' ', ' ', '  ', ' '.repeat(17), '\t', '\u3000', '\ufeff', '\0', '. ', '。', 'word', '7', '🦦', '水', '上',
];

const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 30, size: 'max' }).map((p) => p.join(''));
const sizes = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 });
const optionSets = fc.record(
  {
    until: fc.constantFrom('end', 'observation', 'action'),
    start: fc.constantFrom('text', 'thought', 'reasoning'),
    labels: fc.constant({ thought: ['思考', 'Thought'], action: ['行动', 'Action'] }),
  },
  { requiredKeys: [] },
);
const SETTINGS = { seed: 20_261_225, numRuns: randomRuns(1000) };

function cut(text, lengths) {
  const chunks = [];
  for (let i = 0; i < text.length; i += chunks.at(-1).length) {
    chunks.push(text.slice(i, i + lengths[chunks.length % lengths.length]));
  }
  return chunks;
}

test('the events and the step do not depend on the cut', () => {
  const property = fc.property(texts, sizes, optionSets, (text, lengths, options) => {
    const whole = joinDeltas(parsed([text], options).events);
    const { events, step } = parsed(cut(text, lengths), options);
    expect(joinDeltas(events)).toEqual(whole);
    expect(joinDeltas(parsed(text.split(''), options).events)).toEqual(whole);
    expect(step).toEqual(parseStep(text, options));
  });
  fc.assert(property, SETTINGS);
});

test('deltas join to the settled values, and none is empty or splits a pair', () => {
  const property = fc.property(texts, sizes, optionSets, (text, lengths, options) => {
    const { events, step } = parsed(cut(text, lengths), options);
    expect(textOf(events, 'thoughtDelta')).toBe(step.thought);
    expect(textOf(events, 'answerDelta')).toBe(step.final_answer ?? '');
    expect(step.action === null ? '' : textOf(events, 'actionInputDelta')).toBe(step.action_input ?? '');
    for (const value of [step.thought, step.action, step.action_input, step.final_answer]) {
      expect(value?.trim() ?? null).toBe(value);
    }
    const deltas = events.filter((event) => event.type.endsWith('Delta'));
    expect(deltas.filter((delta) => delta.text === '')).toEqual([]);
    const seams = deltas.map((delta) => delta.text).join('|');
    expect(seams).not.toMatch(/[\ud800-\udbff]\|[\udc00-\udfff]/);
  });
  fc.assert(property, SETTINGS);
});

test('any text settles once, with its events in order', () => {
  const order =
    /^(reasoningDelta )?(textDelta )?(thoughtDelta )?(actionStart (actionInputDelta )?(actionReady |(actionReady )?actionCancelled ((answerDelta )?finalAnswer )?)|(answerDelta )?finalAnswer )?settled$/;
  const anyText = fc.oneof(texts, fc.string({ unit: 'binary' }));
  const property = fc.property(anyText, sizes, optionSets, (text, lengths, options) => {
    const types = joinDeltas(parsed(cut(text, lengths), options).events).map((event) => event.type);
    expect(types.join(' ')).toMatch(order);
  });
  fc.assert(property, SETTINGS);
});

test('CRLF and a byte-order mark change no value', () => {
  const clean = texts.filter((text) => !text.includes('\r') && !text.includes(' '.repeat(15)));
  const property = fc.property(clean, optionSets, (text, options) => {
    expect(parseStep(`\ufeff${text.replaceAll('\n', '\r\n')}`, options)).toEqual(parseStep(text, options));
  });
  fc.assert(property, SETTINGS);
});

test('the state table and skipping ahead change no event', async () => {
  vi.resetModules();
  // Later test files share this process, and must not get the altered copy.
  onTestFinished(() => void vi.resetModules());
  const { StateTable, Move } = await import('../../src/core/text/state-table.ts');
  const { Sections } = await import('../../src/core/labels/sections.ts');
  const slow = await import('stepstream/core');
  // This second copy of the parser asks the matchers about every character.
  const learn = vi.spyOn(StateTable.prototype, 'learn').mockReturnValue(Move.Ask);
  Sections.prototype.skipAhead = (_text, from) => from;

  const padded = fc.array(fc.oneof(texts, fc.constant('ordinary prose, '.repeat(6))), { maxLength: 3 });
  const property = fc.property(padded, optionSets, (parts, options) => {
    const events = [];
    const parser = slow.createStepParser((event) => events.push(event), options);
    parser.push(parts.join(''));
    parser.end();
    expect(joinDeltas(parsed([parts.join('')], options).events)).toEqual(joinDeltas(events));
  });
  fc.assert(property, { ...SETTINGS, numRuns: SETTINGS.numRuns / 5 });
  expect(learn).toHaveBeenCalled();
});
