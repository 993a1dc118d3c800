import fc from 'fast-check';
import { partialAnswer } from 'stepstream';
import { agentTool, createAgent, createPlanExecuteAgent, createReActAgent } from 'stepstream/agents';
import { jsonFormat, labelFormat, read, tagFormat } from 'stepstream/formats';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { call, calling } from '../../support/calls.js';
import { randomRuns } from '../../support/depth.js';
import { randomPieces, textOf } from '../../support/events.js';
import { collect } from '../../support/replies.js';
import { leaksIn, redact, SECRET } from '../../support/secrets.js';
import { ofType, ran } from '../../support/steps.js';

const ESCAPED = `\\u0073${SECRET.slice(1)}`;
const Note = z.object({ note: z.string() });

/** The run's end, which must be the same whether the reply comes whole or by characters. */
async function answered(reply, output, rules = redact) {
  const ends = [];
  for (const chunks of [[reply], reply.split('')]) {
    const { events, end } = await ran(
      createAgent({ model: () => chunks, output, redact: rules, maxSteps: 1 }),
    );
    expect(leaksIn(events)).toEqual([]);
    ends.push({ output: end.output, text: textOf(events, 'answerDelta') });
  }
  expect(ends[1]).toEqual(ends[0]);
  return ends[0];
}

describe('JSON is redacted in its decoded strings', () => {
  test.each([
    ['an escaped letter', `{"note":"${ESCAPED}"}`, '[key]'],
    ['an escape before a word boundary', `{"note":"a\\n${SECRET}"}`, 'a\n[key]'],
    ['prose and a fence', `It's ${SECRET}:\n\`\`\`json\n{"note": "${ESCAPED}"}\n\`\`\`\n${SECRET}`, '[key]'],
    ["Python's escapes", `{'note': 'it\\'s \\x73${SECRET.slice(1)}'}`, "it's [key]"],
    ['curly quotes', `{“note”: “${ESCAPED}”}`, '[key]'],
    ['triple quotes', `{"note": """a "b" ${ESCAPED}"""}`, 'a "b" [key]'],
    ['inner quotes', `{"note": "use "${ESCAPED}" now"}`, 'use "[key]" now'],
    ['no quotes', `{note: use ${SECRET}}`, 'use [key]'],
    ['comments', `{ // ${SECRET}\n"note": /* ${SECRET} */ "${ESCAPED}"}`, '[key]'],
    ['a wrapper', `{"answer": [{"note": "${ESCAPED}"}]}`, '[key]'],
    ['a value that is encoded twice', JSON.stringify(`{"note":"a\\n${ESCAPED}"}`), 'a\n[key]'],
    ['a key that the schema lacks', `{"note": "a", "${ESCAPED}": ["${ESCAPED}"]}`, 'a'],
    ['a false start', `{"note" "${ESCAPED}"}\n{"note": "${ESCAPED}"}`, '[key]'],
  ])('with %s', async (_name, reply, note) => {
    expect((await answered(reply, Note)).output).toEqual({ note });
  });

  test.each([
    [z.string(), `"a\\n${SECRET}"`, 'a\n[key]'],
    [z.string(), `Use ${SECRET}`, 'Use [key]'],
    [z.array(z.string()), `Here: ["${ESCAPED}"]`, ['[key]']],
    [z.record(z.string(), z.number()), `{"${ESCAPED}": 1}`, { '[key]': 1 }],
    [
      z.object({ list: z.array(z.string()) }),
      JSON.stringify({ list: `["${ESCAPED}"]` }),
      { list: ['[key]'] },
    ],
    [
      jsonFormat(z.array(Note), { lines: true }),
      `{"note":"a"}\n{"note":"${ESCAPED}"}`,
      [{ note: 'a' }, { note: '[key]' }],
    ],
  ])('in other shapes: %#', async (output, reply, expected) => {
    expect((await answered(reply, output)).output).toEqual(expected);
  });

  test.each([
    ['C:\\Users\\nancy\\a.txt', 'C:\\Users\\[name]\\a.txt'],
    ['D:\\nancy\\Documents', 'D:\\[name]\\Documents'],
    ['A:\\nancy', 'A:\nancy'],
  ])('in the path %s, whose backslashes may not be escapes', async (written, note) => {
    const rules = [{ match: 'nancy', with: '[name]' }];
    expect((await answered(`{"note": "${written}"}`, Note, rules)).output).toEqual({ note });
  });

  test.each([`{"note": "${ESCAPED}`, `{"note": 1 2 "\\n${SECRET}"}`, `{"other": "${ESCAPED}"}`])(
    'in %s, which is refused',
    async (reply) => {
      const { output, text } = await answered(reply, Note);
      expect([output, text.includes('[key]')]).toEqual([undefined, true]);
    },
  );
});

test('no rule or replacement changes the structure, a number, or what the schema names', async () => {
  const output = z.object({ kind: z.enum(['kind']), year: z.number(), card: z.string(), to: z.string() });
  const rules = [{ match: /kind|\d{4}|\S+@\S+|[{}:,]/, with: `"'\\\n` }];
  const reply = `{"kind":"kind","year":2031,"card":4111,'to':'a@b'}`;
  expect((await answered(reply, output, rules)).output).toEqual({
    kind: 'kind',
    year: 2031,
    card: rules[0].with,
    to: rules[0].with,
  });
});

test('any value gives what replacing in each string gives, and the rest keeps its spelling', async () => {
  const texts = fc.string({ unit: fc.constantFrom(...Array.from('aab1 \n\t\b"\'\\/{[:é🦦')), maxLength: 8 });
  const values = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      texts,
      fc.constantFrom(1, -11.5, true, null),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.record({ x: tie('value'), y: tie('value') }, { noNullPrototype: true }),
    ),
  })).value;
  const patterns = fc.constantFrom(/\ba+/g, /^\S+/g, /[^a]$/gu, /"[^]*?"/g, /\\|\n/g, /1|🦦/gu, /never/g);
  const mark = (text) => `"${text.length}\\`;
  await fc.assert(
    fc.asyncProperty(values, patterns, fc.boolean(), fc.nat(), async (value, match, escapes, seed) => {
      const json = JSON.stringify([value], null, seed % 3);
      const reply = escapes ? json.replace(/[aé]|[^\0-\xff]/g, unicodeEscape) : json;
      const expected = JSON.parse(json, (_key, field) =>
        typeof field === 'string' && !/^[xy]$/.test(field) ? field.replace(match, mark) : field,
      );
      const rules = [{ match, with: (text) => (/^[xy]$/.test(text) ? text : mark(text)) }];
      const model = () => randomPieces(reply, seed);
      const { end } = await ran(createAgent({ model, output: jsonFormat(), redact: rules }));
      expect(end.output).toEqual(expected);
      expect(end.answer === reply || JSON.stringify(expected) !== JSON.stringify([value])).toBe(true);
    }),
    { seed: 20_261_231, numRuns: randomRuns(75) },
  );
});

test('whatever the reader can repair has no match left, and what has no match is not changed', async () => {
  // prettier-ignore
  const slips = fc.constantFrom(
    '', '', '', '', ' ', '\n', ',', ':', '"', "'", '”', '{', '}', '[', ']', '(', ')', '\\', '\\n', '\\d', '\\u00', '//a\n', '/*a*/', 'a',
    '```', '</think>', '{a}', '{"a":', 'None',
  );
  const tokens = [
    '{',
    '"note"',
    ':',
    '"',
    'a\\n',
    ESCAPED,
    ' ',
    '"',
    ',',
    'list',
    ':',
    '[',
    "'",
    ESCAPED,
    ' ',
    "'",
    ',',
    '1',
    ']',
    '}',
  ];
  const output = z.object({ note: z.string(), list: z.array(z.any()) });
  let readable = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(fc.nat(tokens.length), slips), { maxLength: 3 }),
      fc.nat(),
      async (edits, seed) => {
        const reply = edits
          .reduce((list, [at, slip]) => list.toSpliced(at, 0, slip), tokens)
          .join('')
          .trim();
        const textFor = async (rules, chunks) => {
          const agent = createAgent({
            model: () => chunks,
            output,
            redact: rules,
            maxSteps: 1,
            reasoningTags: [],
          });
          return textOf((await ran(agent)).events, 'answerDelta');
        };
        const rules = [{ match: /sk-\w+/, with: '#' }];
        const text = await textFor(rules, randomPieces(reply, seed));
        expect(text).toBe(await textFor(rules, [reply]));
        expect(await textFor([{ match: /sk-\w+!/, with: '' }], randomPieces(reply, seed))).toBe(reply);
        const { value } = read(reply, jsonFormat(output));
        if (!value) return;
        readable++;
        const expected = JSON.stringify(value).replace(/sk-\w+/g, '#');
        expect(read(text, jsonFormat(output)).value).toEqual(JSON.parse(expected));
      },
    ),
    { seed: 20_261_231, numRuns: randomRuns(50) },
  );
  expect(readable).toBeGreaterThan(randomRuns(50) / 3);
});

const unicodeEscape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;

test.each([
  [z.number(), '2031', 2031],
  [z.enum(['a2031']), 'a2031', 'a2031'],
  [jsonFormat(z.array(z.object({ a1: z.number() })), { lines: true }), '{"a1": 1}', [{ a1: 1 }]],
])('numbers and members are left alone at the top too: %#', async (output, reply, expected) => {
  expect((await answered(reply, output, [{ match: /\d+/, with: '' }])).output).toEqual(expected);
});

const GREEDY = [
  ...redact,
  { match: /\S+@\S+|^top|end$|file|path|Score|\d{4}|BEGIN[^]*?(END|$)/, with: '"x"' },
];

test('a draft with an open tag goes out once', async () => {
  const reply = `I will use <file>.\n</think>\n<file>${SECRET}</file>`;
  const { output, text } = await answered(reply, tagFormat({ file: {} }));
  expect([text, output]).toMatchObject([reply.replace(SECRET, '[key]'), [{ body: '[key]' }]]);
});

test('in tags, prose, attributes and bodies are each searched on their own', async () => {
  const output = tagFormat({
    all: { children: ['file', 'data'] },
    file: {},
    data: { body: jsonFormat(Note) },
  });
  const reply = [
    `See \`<file>\` a@b<all><file path="a@b" to=${SECRET}>`,
    'top D:\\nancy BEGIN </file> <data> END end',
    `</file><data>{"note": "a\\n${ESCAPED}"}</data><file>a@b</file><file>BEGIN</file><file path=a@b/></all>`,
  ].join('\n');
  const node = (tag, body, attributes = {}) => ({ tag, attributes, closed: true, body });
  expect((await answered(reply, output, GREEDY)).output).toEqual([
    'See `<"x">` "x"',
    node('all', [
      node('file', '"x" D:\\nancy "x" "x"', { path: '"x"', to: '[key]' }),
      node('data', { note: 'a\n[key]' }),
      node('file', '"x"'),
      node('file', '"x"'),
      node('file', '', { path: '"x"' }),
    ]),
  ]);
});

test('under labels, each field is searched on its own', async () => {
  const schema = z.object({
    a: z.string(),
    b: z.string(),
    score: z.number(),
    list: z.array(z.string()),
    data: Note,
  });
  const output = labelFormat({ a: 'A:', b: 'B:', score: 'Score:', list: 'List:', data: 'Data:' }, schema);
  const reply = `${SECRET}\nA: top BEGIN\n**Score:** 2031\nB:a@b\n\`\`\`\nBEGIN\nA: END\n\`\`\`\nend \nList:\n- ${SECRET}\nData: {"note": "${ESCAPED}"}`;
  expect((await answered(reply, output, GREEDY)).output).toEqual({
    a: '"x" "x"',
    score: 2031,
    b: '"x"\n```\n"x"\n```\n"x"',
    list: ['[key]'],
    data: { note: '[key]' },
  });
});

test('tags and labels with no match are not changed, however they are cut', async () => {
  // prettier-ignore
  const pieces = fc.constantFrom(
    '<a>', '</a>', '<b>', '</b>', '<a x="', "<a x='y' z/>", '<a', '"', '>', '\n', '\nA:', '\n**B**: ', '`', '```', ' ', 'word', '{"note":', '"\\n', '}',
  );
  const outputs = fc.constantFrom(
    tagFormat({ a: {}, b: { body: jsonFormat() } }),
    labelFormat({ a: 'A:', b: 'B:' }, z.object({ a: z.string(), b: Note })),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.array(pieces, { maxLength: 12, size: 'max' }),
      outputs,
      fc.nat(),
      async (parts, output, seed) => {
        const reply = parts.join('').trim();
        const agent = createAgent({
          model: () => randomPieces(reply, seed),
          output,
          redact: [{ match: /\S+!/, with: '' }],
          maxSteps: 1,
        });
        expect(textOf((await ran(agent)).events, 'answerDelta')).toBe(reply);
      },
    ),
    { seed: 20_261_231, numRuns: randomRuns(50) },
  );
});

test('a string streams, and holds only what could be a match', async () => {
  const model = () => ['{"note": "Plain words, ask', ` for ${ESCAPED}`, '"}'];
  const { events } = await collect(
    createAgent({ model, output: Note, redact }).run('Go').pipe(partialAnswer(Note)),
  );
  expect(events.map(({ note }) => note)).toEqual([
    'Plain words, ask',
    'Plain words, ask for ',
    'Plain words, ask for [key]',
  ]);
});

test('prose before a call is redacted as prose, also where a match encloses JSON', async () => {
  const rules = [{ match: /<x>[^]*?<\/x>|\[\d\]|\{\{\w+\}\}|nancy/, with: '"' }];
  const replies = [
    [...'{{a}} See [1] in D:\\nancy <x>{"a": "b"}</x>.'.split(''), call(0, 'look')],
    ['{"note": "a"}'],
  ];
  const agent = createAgent({
    model: () => replies.shift(),
    tools: { look: () => '' },
    output: Note,
    redact: rules,
  });
  expect(ofType((await ran(agent)).events, 'settled')[0].step.thought).toBe('" See " in D:\\" ".');
});

describe('an answer is redacted wherever it comes from', () => {
  const json = `{"note": "${ESCAPED}"}`;
  const options = { output: Note, redact };
  const child = agentTool(createAgent({ model: () => [json] }), {
    name: 'a',
    description: '',
    isAnswer: true,
  });
  const from = (tool) =>
    createAgent({ ...options, model: scriptedModel([calling(['a', '{"input":"go"}'])]), tools: [tool] });

  test.each([
    ['a label', () => createReActAgent({ ...options, model: () => [`Final Answer: ${json}`] })],
    [
      'a replanner',
      () =>
        createPlanExecuteAgent({
          ...options,
          model: scriptedModel(['["a"]', 'Final Answer: b', `Final Answer: ${json}`]),
        }),
    ],
    ['a tool', () => from({ name: 'a', description: '', isAnswer: true, execute: () => json })],
    ['a sub-agent with no type of its own', () => from(child)],
  ])('%s', async (_name, create) => {
    const { end } = await ran(create());
    expect([end.output, leaksIn(end.answer)]).toEqual([{ note: '[key]' }, []]);
  });
});
