import fc from 'fast-check';
import { from } from 'rxjs';
import { parseReAct, parseStep, partialArguments, runTools } from 'stepstream';
import { describe, expect, test, vi } from 'vitest';
import { finish } from '../../support/calls.js';
import { randomRuns } from '../../support/depth.js';
import { TOOLS, WRITERS } from '../../support/dialects.js';
import { joinDeltas, parsed, pushed, randomPieces, textOf } from '../../support/events.js';
import { collect } from '../../support/replies.js';
import { ofType } from '../../support/steps.js';

const dialects = await import('stepstream/dialects');
// prettier-ignore
const AWKWARD = [
  '"', "'", '\\', '\\n', '{', '}', '[', ']', '(', ')', ',', '<', '>', '<b>', '</tool_call>x', '</parameter>x', '</arg_value>x',
  '</invoke>', '<tool_call> ', '<|', '\n', '\r\n', '\t', ' ', '水獭', '🦦', '42', 'null', 'true', '```', 'word', '\0',
];
const strings = fc
  .array(fc.constantFrom(...AWKWARD), { maxLength: 6 })
  .map((pieces) => pieces.join('').replace(/\r$/, ''));
const args = fc.record(
  {
    text: strings,
    城市: strings,
    n: fc.constantFrom(0, -1.5, 1e21),
    on: fc.boolean(),
    list: fc.array(
      fc.oneof(
        strings.filter((text) => !/^\s*\d+\s*$/.test(text)),
        fc.nat(),
      ),
      { maxLength: 2 },
    ),
    deep: fc.record({ inner: fc.array(strings, { maxLength: 1 }) }, { noNullPrototype: true }),
    maybe: fc.constantFrom(null, 3),
  },
  { requiredKeys: [], noNullPrototype: true },
);
const call = fc.tuple(fc.constantFrom('f', 'get_time'), args);
const prose = fc.constantFrom('', 'Let me see. ', '好的 <b>[1] {x} `code` ');
const seeds = fc.nat(1000);
const SETTINGS = { seed: 20_261_226, numRuns: randomRuns(13) };

const NAMES = Object.keys(WRITERS);
const CASES = NAMES.flatMap((family) => [family, 'anyDialect'].map((reader) => [family, reader]));

describe.each(CASES)('%s, read by %s', (family, reader) => {
  const options = { dialect: dialects[reader]({ tools: TOOLS }) };
  const write = ([name, values]) => WRITERS[family](name, values);

  test('gives each call exactly, with the same events for any cut', () => {
    const property = fc.property(
      prose,
      fc.array(call, { minLength: 1, maxLength: 3 }),
      seeds,
      (before, calls, seed) => {
        const text = before + calls.flatMap(write).join('');
        const { events, step, problems } = parsed([text], options);
        const { actions } = events.at(-1);
        expect(actions.map(({ action, input }) => [action, JSON.parse(input)])).toEqual(calls);
        expect([step.thought, problems, step]).toEqual([before.trim(), [], parseStep(text, options)]);
        for (const chunks of [text.split(''), randomPieces(text, seed)]) {
          const cut = parsed(chunks, options).events;
          expect(joinDeltas(cut)).toEqual(joinDeltas(events));
          const deltas = cut.filter(({ type }) => type.endsWith('Delta')).map((delta) => delta.text);
          expect(deltas.filter((delta) => !delta || !delta.isWellFormed())).toEqual([]);
          for (const { id, input } of actions)
            expect(
              textOf(
                cut.filter((event) => event.id === id),
                'actionInputDelta',
              ),
            ).toBe(input);
        }
      },
    );
    fc.assert(property, SETTINGS);
  });

  test('is ready at the character that completes the call, and no cut before that runs or leaks', () => {
    const property = fc.property(call, fc.nat(), (written, pick) => {
      const [text] = write(written);
      const readyAfter = (length) =>
        ofType(pushed(text.slice(0, length).split(''), options).events, 'actionReady').length;
      expect([readyAfter(text.length - 1), readyAfter(text.length)]).toEqual([0, 1]);

      const inName =
        text.indexOf(written[0], text.search(/[=:\]>["]["[]?(f|get_time)\b|functions\./) + 1) + 1;
      // Half a tag could be any word.
      const named = family === 'toolTags' ? text.indexOf('>') + 1 : inName;
      const { events, step, problems } = parsed(
        [text.slice(0, named + (pick % (text.length - named)))],
        options,
      );
      // GLM lets `</tool_call>` end a value, so a cut after one that a value holds cannot be told from that.
      fc.pre(family !== 'glm' || !JSON.stringify(written).includes('</tool_call>'));
      expect([events.at(-1).actions, step.final_answer, problems.map(({ code }) => code)]).toEqual([
        [],
        null,
        ['malformed_call'],
      ]);
    });
    fc.assert(property, SETTINGS);
  });

  test('streams its arguments, and starts no tool at a token limit', async () => {
    const [text] = write(['f', { text: 'abcdef' }]);
    const go = vi.fn();
    const chunks = [...text.slice(0, text.indexOf('def')).split(''), finish('length')];
    const { events, error } = await collect(
      from(chunks).pipe(parseReAct(options), runTools({ f: go }), partialArguments()),
    );
    expect([events.at(-1).args, error.code, go.mock.calls]).toEqual([{ text: 'abc' }, 'token_limit', []]);
  });

  test('does not run a call that is drafted in reasoning, unless that never closes', () => {
    const text = write(['f', {}]).join('');
    const count = (reply) => ofType(parsed(reply.split(''), options).events, 'actionReady').length;
    expect([count(`<think>Maybe ${text} No.</think>Hello`), count(`<think>Yes ${text}`)]).toEqual([0, 1]);
  });
});

test.each([...NAMES, 'anyDialect'])('%s settles any jumble of markers the same way for any cut', (reader) => {
  const samples = NAMES.flatMap((family) => WRITERS[family]('f', { text: 'x', list: [1] }));
  const markers = samples.flatMap((sample) => sample.split(/(?=[<[{])|(?<=[>\]}])/));
  const extra = [
    '<think>',
    '</think>',
    '[THINK]',
    '[/THINK]',
    '<|channel>thought',
    '<channel|>',
    '<|channel|>analysis<|message|>',
    '<|end|>',
    '<|im_end|>',
    '{"arguments": {',
    '`',
    'call:f{',
    '[f(',
    '. ',
    '    ',
  ];
  const texts = fc
    .array(fc.constantFrom(...samples, ...markers, ...extra, ...AWKWARD), { maxLength: 14, size: 'max' })
    .map((pieces) => pieces.join(''));
  const property = fc.property(
    texts,
    seeds,
    fc.constantFrom(TOOLS, undefined),
    fc.constantFrom('text', 'reasoning'),
    (text, seed, tools, start) => {
      const options = { dialect: dialects[reader]({ tools }), start };
      const whole = joinDeltas(parsed([text], options).events);
      for (const chunks of [text.split(''), randomPieces(text, seed)])
        expect(joinDeltas(parsed(chunks, options).events)).toEqual(whole);
      for (const { input } of whole.at(-1).actions) expect(JSON.parse(input)).toBeTypeOf('object');
    },
  );
  fc.assert(property, { ...SETTINGS, numRuns: SETTINGS.numRuns * 5 });
});
