import fc from 'fast-check';
import { from, of } from 'rxjs';
import { parseReAct, parseStep, partialArguments, runTools, snapshots } from 'stepstream';
import { describe, expect, test } from 'vitest';
import { call, finish } from '../support/calls.js';
import { randomRuns } from '../support/depth.js';
import { cutsOf, joinDeltas, parsed, pushed, textOf, typesOf } from '../support/events.js';
import { collect } from '../support/replies.js';
import { act, ofType } from '../support/steps.js';

const SEVERAL = { maxActions: 3 };
const read = (chunks, options = SEVERAL) => collect(from(chunks).pipe(parseReAct(options)));
const codesOf = ({ problems }) => problems.map(({ code }) => code);

describe('written actions', () => {
  test('each has an id, and the step mirrors the first', () => {
    for (const chunks of cutsOf(`${act('a', '{"n": 1}')}\n${act('b', 'text')}\nAction: c(x)`)) {
      const { events, step } = parsed(chunks, SEVERAL);
      expect(step).toEqual({
        thought: 'Use a.',
        action: 'a',
        action_input: '{"n": 1}',
        final_answer: null,
        is_final: false,
      });
      expect(events.at(-1).actions).toEqual([
        { id: 'call_1', action: 'a', input: '{"n": 1}' },
        { id: 'call_2', action: 'b', input: 'text' },
        { id: 'call_3', action: 'c', input: 'x' },
      ]);
      expect(joinDeltas(ofType(events, 'actionInputDelta')).map(({ id }) => id)).toEqual([
        'call_1',
        'call_2',
        'call_3',
      ]);
    }
  });

  test.each([
    ['past the limit', 'Action: a(1)\nAction: b(2)\nAction: c(3)\nAction: d(4)', 3],
    ['after an invented observation', 'Action: a(1)\nObservation: 7\nAction: b(7)', 1],
  ])('one %s is a problem', (_name, text, count) => {
    const result = parsed([text], SEVERAL);
    expect(result.events.at(-1).actions).toHaveLength(count);
    expect(codesOf(result)).toContain('extra_action');
  });

  test('until action ends the step when the most are ready', () => {
    const options = { maxActions: 2, until: 'action' };
    expect(typesOf(pushed(['Action: a(1)\n'], options).events)).not.toContain('settled');
    expect(typesOf(pushed(['Action: a(1)\nAction: b(2)'], options).events).at(-1)).toBe('settled');
  });

  test('an answer cancels them all', () => {
    const { events } = parsed(['Action: a(1)\nAction: b(2)\nFinal Answer: no'], SEVERAL);
    expect(ofType(events, 'actionCancelled').map(({ id }) => id)).toEqual(['call_1', 'call_2']);
    expect(events.at(-1).actions).toEqual([]);
  });

  test.each([0, 1.5, '2'])('maxActions %j is refused', (maxActions) => {
    expect(() => parseStep('', { maxActions })).toThrow('maxActions');
  });
});

describe('native calls', () => {
  const values = fc.array(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 1 })), {
    minLength: 1,
    maxLength: 3,
  });

  /** Each call's fragments in order, shuffled among the others'. */
  function interleave(inputs, picks) {
    const left = [...inputs];
    const chunks = inputs.map((_input, index) => call(index, `t${index}`, ''));
    for (let turn = 0; left.some(Boolean); turn++) {
      const pick = picks[turn % picks.length];
      const index = (pick + Math.floor(turn / picks.length)) % left.length;
      chunks.push(call(index, undefined, left[index].slice(0, 1 + pick)));
      left[index] = left[index].slice(1 + pick);
    }
    return chunks;
  }
  const picks = fc.array(fc.nat(8), { minLength: 1 });

  test('the guarantees hold for each id, however the fragments interleave', () =>
    fc.assert(
      fc.asyncProperty(values, picks, async (objects, order) => {
        const inputs = objects.map((object) => JSON.stringify(object));
        const { events } = await read(interleave(inputs, order));
        expect(events.at(-1).actions.map(({ input }) => input)).toEqual(inputs);
        for (const { id, input } of events.at(-1).actions) {
          const own = events.filter((event) => event.id === id);
          expect(typesOf(own)).toEqual(['actionStart', 'actionInputDelta', 'actionReady']);
          expect(textOf(own, 'actionInputDelta')).toBe(input);
        }
      }),
      { seed: 1, numRuns: randomRuns(150) },
    ));

  test('leaving at any event aborts every tool that began, and each began on its whole input', () =>
    fc.assert(
      fc.property(values, picks, fc.nat(40), (objects, order, leaveAt) => {
        const inputs = objects.map((object) => JSON.stringify(object));
        const begun = [];
        const tool =
          (index) =>
          (input, { signal }) =>
            new Promise(() => begun.push({ index, input, signal }));
        const chunks = interleave(inputs, order).slice(0, leaveAt);
        const subscription = from([...chunks, finish('length')])
          .pipe(parseReAct(SEVERAL), runTools({ t0: tool(0), t1: tool(1), t2: tool(2) }))
          .subscribe({ error() {} });
        subscription.unsubscribe();
        for (const { index, input, signal } of begun)
          expect([input, signal.aborted]).toEqual([inputs[index], true]);
      }),
      { seed: 1, numRuns: randomRuns(150) },
    ));

  test('a token limit cancels the unfinished call, and leaves the ready ones', async () => {
    const { events } = await read([call(0, 'a'), call(1, 'b', '{"n":'), finish('length')]);
    expect(ofType(events, 'actionCancelled')).toEqual([
      { type: 'actionCancelled', id: 'call_2', action: 'b' },
    ]);
    expect([events.at(-1).actions.length, codesOf(events.at(-1))]).toEqual([1, ['cut_short']]);
  });

  test('arguments that go on after their brace cancel the call', async () => {
    const { events } = await read([call(0, 'a', '{"n":1}'), call(0, undefined, ', "m": 2}')]);
    expect([events.at(-1).actions, codesOf(events.at(-1))]).toEqual([[], ['ambiguous_input']]);
  });

  test('text between fragments waits for the call', async () => {
    const { events } = await read([call(0, 'a', '{"n":'), '\nAction: b(x)', call(0, undefined, '1}')]);
    expect(
      joinDeltas(events)
        .map(({ id }) => id)
        .join(),
    ).toBe('call_1,call_1,call_1,');
  });

  test.each([
    ['reasoning', { type: 'reasoning', text: 'x'.repeat(30) }],
    ['a further call', call(9, 'b', `{"n":"${'x'.repeat(30)}"}`)],
  ])('%s counts towards maxLength', async (_name, chunk) => {
    expect((await read([call(0, 'a'), chunk], { maxLength: 20 })).error.code).toBe('too_long');
  });

  test('reasoning splits no surrogate pair', async () => {
    const { events } = await read(['a\ud83e', '\udda6'].map((text) => ({ type: 'reasoning', text })));
    expect(ofType(events, 'reasoningDelta').map(({ text }) => text)).toEqual(['a', '🦦']);
  });
});

describe('with no labels', () => {
  const options = { labels: false, maxActions: 2 };

  test('prose streams at once as the answer, and no label is read', () => {
    const text = '<think>hm</think>**Action:** Upload it.\nAction: go(x)\n```\nFinal Answer: 4\n```';
    for (const chunks of cutsOf(text)) {
      const { events, step, problems } = parsed(chunks, options);
      expect([step.final_answer, problems]).toEqual([text.slice(17), []]);
      expect(typesOf(events)).toEqual(['reasoningDelta', 'answerDelta', 'finalAnswer', 'settled']);
    }
    expect(textOf(pushed(['So. Action'], options).events, 'answerDelta')).toBe('So. Action');
  });

  test('prose beside a call settles as the thought', async () => {
    const chunks = of('Let me look.', call(0, 'a')).pipe(parseReAct(options));
    expect(typesOf((await collect(chunks)).events)).not.toContain('finalAnswer');
    const steps = (await collect(chunks.pipe(snapshots()))).events;
    expect(steps[0].final_answer).toBe('Let me look.');
    expect(steps.slice(1)).toMatchObject(
      Array.from({ length: 3 }, () => ({ thought: 'Let me look.', action: 'a', is_final: false })),
    );
  });

  test('an empty reply is no answer', () => {
    expect(codesOf(parsed([' '], options))).toEqual(['no_action']);
  });
});

test('snapshots mirror the first action, and start afresh with each step', async () => {
  const step = (await read([call(0, 'a', '{"n"'), call(1, 'b'), call(0, undefined, ':1}')])).events;
  const next = (await read(['Thought: again'])).events;
  const { events } = await collect(from([...step, ...next]).pipe(snapshots()));
  expect(events.map(({ action_input: input }) => input)).toEqual([
    null,
    '{"n"',
    '{"n":1}',
    '{"n":1}',
    null,
    null,
  ]);
});

test('partial arguments are kept apart by id', async () => {
  const chunks = [
    call(0, 'a', '{"q":"x'),
    call(1, 'b', '{"q":"y'),
    call(0, undefined, 'z","n":1'),
    call(0, undefined, '2'),
    call(0, undefined, '3}'),
  ];
  const { events } = await collect(from(chunks).pipe(parseReAct(SEVERAL), partialArguments()));
  expect([events[1], events.at(-1)]).toEqual([
    { id: 'call_2', action: 'b', args: { q: 'y' } },
    { id: 'call_1', action: 'a', args: { q: 'xz', n: 123 } },
  ]);
});
