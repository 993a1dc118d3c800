import fc from 'fast-check';
import { concat, NEVER, throwError } from 'rxjs';
import { defineTool, StepstreamError } from 'stepstream';
import {
  agentTool,
  createAgent,
  createPlanExecuteAgent,
  createReActAgent,
  createReflexionAgent,
  modelValidator,
} from 'stepstream/agents';
import { hermes } from 'stepstream/dialects';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, test, vi } from 'vitest';
import { call, calling, finish } from '../../support/calls.js';
import { randomRuns } from '../../support/depth.js';
import { joinDeltas, randomPieces, textOf } from '../../support/events.js';
import { collect } from '../../support/replies.js';
import { chunked, leaksIn, redact, SECRET } from '../../support/secrets.js';
import { ofType, ran } from '../../support/steps.js';

const echo = defineTool({ name: 'echo', description: '', execute: (input) => input });
const PART = SECRET.slice(0, 15);

function replaying(...replies) {
  const requests = [];
  return Object.assign((request) => replies[requests.push(request) - 1], { requests });
}

test('rules are checked when the agent is made', () => {
  const create = (rules) => () => createAgent({ model: () => [], redact: rules });
  expect(create([{ match: /a*/, with: '' }])).toThrow('redact[0].match can match the empty string');
  expect(create(/a/)).toThrow('redact must be a list');
});

test('rules that hold every word and change none leave all events and messages as they were', async () => {
  // prettier-ignore
  const pieces = fc.constantFrom(
    'Thought: ', '\nThought:', '\nAction: echo\nAction Input: ', '\nAction:', '\nFinal Answer: ', '\nObservation: ', 'Finish[',
    ']', '<think>', '</think>', 'word', 'a b', ' ', '\n', '\r\n', '```', '{"action": "Final Answer", "action_input": "', '"}',
    '{"thought": "a", "action": "echo"}', '<tool_call>{"name":"echo","arguments":{}}</tool_call>', call(0, 'echo'), call(1, 'echo'),
  );
  const settings = fc.constantFrom(
    {},
    { acceptUnlabelled: true, maxActions: 2 },
    { nativeTools: true },
    { nativeTools: true, labels: false },
    { dialect: hermes() },
  );
  const seen = async (reply, options) => {
    const agent = createReActAgent({ model: () => reply, tools: [echo], maxSteps: 1, ...options });
    const { events, end } = await ran(agent);
    const ofStep = events.filter(({ type }) => /Delta|actionStart|nswer|settled/.test(type));
    const texts = ['reasoningDelta', 'textDelta', 'thoughtDelta'].map((type) => textOf(ofStep, type));
    const others = ofStep.filter(({ type }) => !/^(reasoning|text|thought|actionInput)Delta/.test(type));
    return [texts, joinDeltas(others), end.messages, end.answer];
  };
  const same = [{ match: /\S+/, with: (text) => text }];
  await fc.assert(
    fc.asyncProperty(
      fc.array(pieces, { maxLength: 10 }),
      settings,
      fc.nat(),
      async (reply, options, seed) => {
        const cut = reply.flatMap((piece) => (typeof piece === 'string' ? randomPieces(piece, seed) : piece));
        expect(await seen(cut, { ...options, redact: same })).toEqual(await seen(cut, options));
      },
    ),
    {
      seed: 20_261_230,
      numRuns: randomRuns(75),
      examples: [[['\nAction: nope\nAction Input: {"a": "'], {}, 0]],
    },
  );
});

describe.each([
  [
    'labels',
    createReActAgent,
    [`Thought: ${SECRET}\nAction: echo\nAction Input: ${SECRET}`],
    'Final Answer: ',
  ],
  ['native calls', createAgent, [SECRET, call(0, 'echo', `{"input":"${SECRET}"}`)], ''],
  [
    'a dialect',
    (options) => createAgent({ ...options, dialect: hermes(), nativeTools: false }),
    [`${SECRET}<tool_call>{"name":"echo","arguments":{"input":"${SECRET}"}}</tool_call>`],
    '',
  ],
])('in %s', (_name, create, reply, label) => {
  test("no rule changes the grammar, or a tool's input or result", async () => {
    const rules = [...redact, { match: /Action|Answer|echo|tool_call|[:{"]/, with: '' }];
    const model = replaying(reply, [`${label}Done`]);
    const { events, end } = await ran(create({ model, tools: [echo], redact: rules }));
    expect(ofType(events, 'toolResult')[0].result).toBe(SECRET);
    expect(ofType(events, 'settled')[0].step.thought).toBe('[key]');
    expect(ofType(events, 'modelReply')[0].text).toMatch(new RegExp(`\\[key\\][^]*${SECRET}`));
    expect(end.answer).toBe('Done');
  });
});

test('held text goes out before the call that follows it', async () => {
  const model = replaying(['I will ask', call(0, 'echo')], ['Done']);
  const { events } = await ran(createAgent({ model, tools: [echo], redact: [{ match: /sk-/, with: '' }] }));
  const from = events.findIndex(({ type }) => type === 'answerDelta');
  expect(events.slice(from, from + 4).map(({ type, text }) => text ?? type)).toEqual([
    'I will a',
    'sk',
    'answerCancelled',
    'actionStart',
  ]);
});

test('a function is called once for a match, and every copy has what it gave', async () => {
  let count = 0;
  const rules = [{ match: 'x', with: () => `${++count}` }];
  const { events, end } = await ran(createAgent({ model: () => ['x ', 'x'], redact: rules }));
  const copies = [
    textOf(events, 'answerDelta'),
    ofType(events, 'modelReply')[0].text,
    end.messages[0].content,
  ];
  expect([...copies, end.state.step.final_answer, end.answer]).toEqual(Array(5).fill('1 2'));
});

test('a match is found across what comes in the middle of it', async () => {
  const source = { type: 'source', url: 'https://a.test/' };
  const think = (text) => ({ type: 'reasoning', text });
  const [start, rest] = [SECRET.slice(0, 3), SECRET.slice(3)];
  const model = () => [think(start), start, source, think(rest), rest];
  const { events, end } = await ran(createAgent({ model, redact }));
  expect([textOf(events, 'reasoningDelta'), end.answer]).toEqual(['sk-[key]', '[key]']);
});

test('signed reasoning goes back unchanged, and unsigned reasoning redacted', async () => {
  const signed = { type: 'opaque', provider: 'p', data: { thinking: SECRET, signature: 's' } };
  const unsigned = { ...signed, data: { type: 'text', content: [{ text: SECRET }] }, unsigned: true };
  const model = replaying([signed, unsigned, SECRET, call(0, 'echo')], ['Done']);
  await ran(createAgent({ model, tools: [echo], redact: [...redact, { match: 'text', with: '' }] }));
  expect(model.requests[1].messages.at(-2).parts.slice(0, 3)).toEqual([
    signed,
    { ...unsigned, data: { type: 'text', content: [{ text: '[key]' }] } },
    { type: 'text', text: '[key]' },
  ]);
});

describe('held text is dropped', () => {
  const begun = chunked(`Final Answer: Use ${PART}`);
  const CREATORS = {
    'a step': (model) => createReActAgent({ model, redact }),
    "a planner's reply": (model) => createPlanExecuteAgent({ model, redact }),
    "a replanner's answer": (model) =>
      createPlanExecuteAgent({
        model: replaying(['["a"]'], ['Final Answer: b']),
        replanner: { model },
        redact,
      }),
    'a lesson': (model) =>
      createReflexionAgent({
        model: () => ['Final Answer: a'],
        verify: () => false,
        reflector: { model },
        redact,
      }),
  };
  const failure = () => throwError(() => new StepstreamError('malformed_stream', `Not JSON: ${SECRET}`));

  describe.each(Object.entries(CREATORS))('from %s', (_name, create) => {
    test.each([
      ['token_limit', () => [...begun, finish('length')]],
      ['filtered', () => [...begun, finish('filtered', { refusal: `Not ${SECRET}` })]],
      ['malformed_stream', () => concat(begun, failure())],
    ])('at the error %s', async (code, model) => {
      const result = await collect(create(model).run('Go'));
      expect([result.error.code, leaksIn(result)]).toEqual([code, []]);
    });

    test('at a stop', async () => {
      const controller = new AbortController();
      const model = () => (setImmediate(() => controller.abort()), concat(begun, NEVER));
      const { events, end } = await ran(create(model), 'Go', { signal: controller.signal });
      expect([end.outcome, leaksIn(events)]).toEqual(['aborted', []]);
    });
  });

  test('from a reply that is cut after a whole call, and what went out is kept', async () => {
    const model = replaying([call(0, 'echo'), `Use ${PART}`, finish('length')], ['Done']);
    const { events, end } = await ran(createAgent({ model, tools: [echo], redact }));
    expect([end.answer, end.messages[0].content, leaksIn(events)]).toEqual(['Done', 'Use ', []]);
  });
});

describe('a function that throws fails the run', () => {
  const rules = [{ match: /QZ\w*/, with: () => JSON.parse('') }];
  const asked = async (options) => {
    const result = await collect(createAgent({ ...options, redact: rules }).run('Go'));
    return [result.error?.name, leaksIn(result)];
  };
  const FAILED = ['SyntaxError', []];

  test.each([[`${SECRET} and`], [SECRET]])('in the text %j', async (text) => {
    expect(await asked({ model: () => [text] })).toEqual(FAILED);
  });

  test('before the call that follows', async () => {
    const look = vi.fn();
    expect(
      await asked({ model: () => [SECRET, call(0, 'look')], tools: { look }, sideEffects: false }),
    ).toEqual(FAILED);
    expect(look).not.toHaveBeenCalled();
  });

  test('in a sub-agent or a guard', async () => {
    const child = agentTool(createAgent({ model: () => [SECRET] }), { name: 'echo', description: '' });
    const script = [calling(['echo', '{"input":"a"}']), 'Done'];
    expect(await asked({ model: scriptedModel(script), tools: [child] })).toEqual(FAILED);
    const guards = { validate: modelValidator(() => [SECRET]) };
    expect(await asked({ model: scriptedModel(script), tools: [echo], guards })).toEqual(FAILED);
  });
});

test("a sub-agent has its own rules and its parent's, each applied once", async () => {
  const child = createAgent({ model: () => ['a b'], redact: [{ match: /[ab]/, with: 'own' }] });
  const tools = [agentTool(child, { name: 'child', description: '', isAnswer: true })];
  const model = scriptedModel([calling(['child', '{"input":"go"}'])]);
  const parent = createAgent({ model, tools, redact: [{ match: 'a', with: 'parent' }] });
  expect(await parent.ask('Go')).toBe('parent own');
});

test("a tool's result is redacted where it is the answer", async () => {
  const model = scriptedModel([calling(['echo', `{"input":"${SECRET}"}`])]);
  const { events, end } = await ran(createAgent({ model, tools: [{ ...echo, isAnswer: true }], redact }));
  expect([ofType(events, 'toolResult')[0].result, end.answer]).toEqual([SECRET, '[key]']);
});

test("no rule changes a judge's verdict, or breaks a plan", async () => {
  const rules = [{ match: /YES|["[\]]/, with: '' }];
  const judged = createReflexionAgent({ model: replaying(['Final Answer: a'], ['YES']), redact: rules });
  const model = replaying(['["Go"]'], ['Final Answer: a'], ['Final Answer: b']);
  const planned = createPlanExecuteAgent({ model, redact: rules });
  expect([await judged.ask('Go'), await planned.ask('Go')]).toEqual(['a', 'b']);
});

describe('an escape hides nothing', () => {
  const JSON_TEXT = JSON.stringify({ a: `key:\n${SECRET}` });

  test('in a result that is the answer', async () => {
    const tools = [{ ...echo, isAnswer: true, execute: () => JSON.parse(JSON_TEXT) }];
    const answer = await createAgent({ model: scriptedModel([calling('echo')]), tools, redact }).ask('Go');
    expect(JSON.parse(answer)).toEqual({ a: 'key:\n[key]' });
  });

  test("in a provider's error", async () => {
    const model = () => throwError(() => new Error(`Cannot parse ${JSON_TEXT}`));
    await expect(createAgent({ model, redact }).ask('Go')).rejects.toThrow(String.raw`{"a":"key:\n[key]"}`);
  });

  test.each([`[${JSON_TEXT}]`, `["Send ${SECRET} to Bob", : ]`])('in the broken plan %s', async (plan) => {
    const model = replaying([plan], ['["Go"]'], [plan], ['Final Answer: b']);
    const roles = { planner: { model }, replanner: { model } };
    const agent = createPlanExecuteAgent({ model: () => ['Final Answer: a'], ...roles, redact });
    const { events } = await ran(agent);
    expect(ofType(events, 'recovery')).toHaveLength(2);
    expect(leaksIn([events, model.requests])).toEqual([]);
  });
});

describe('a call that no tool gets', () => {
  const look = defineTool({ name: 'look', description: '', sideEffects: false, execute: () => 'Seen' });
  const run = (create, reply, rules = redact) =>
    ran(create({ model: replaying(reply, ['Final Answer: x']), tools: [look, echo], redact: rules }));

  test.each([
    ['prose as the action', createReActAgent, chunked(`Action: I should say that the key is ${SECRET}`)],
    ['long prose', createReActAgent, chunked(`Action: ${'word '.repeat(38)}${SECRET} ${'word '.repeat(99)}`)],
    [
      'an input that is cut',
      createReActAgent,
      [...chunked(`Action: say\nAction Input: ${PART}`), finish('length')],
    ],
    ['a remark on a read', createReActAgent, chunked(`Action: look (for ${SECRET})\nAction Input: a`)],
    ['an input', createReActAgent, chunked(`Action: respond\nAction Input: The key is ${SECRET}`)],
    ['a cancelled one', createReActAgent, chunked(`Action: say ${SECRET}\nAction Input: a\nFinal Answer: x`)],
    ['a native one', createAgent, [call(0, SECRET, JSON.stringify({ text: SECRET }))]],
    [
      'one past the limit',
      createAgent,
      Array.from({ length: 17 }, (_, at) => call(at, SECRET, `"${SECRET}"`)),
    ],
  ])('is redacted: %s', async (_name, create, reply) => {
    const { events } = await run(create, reply);
    expect(ofType(events, 'actionStart')).not.toEqual([]);
    expect(leaksIn(events)).toEqual([]);
  });

  test.each([
    [String.raw`{"a":"M\u00fcller, J","b":"key:\n${SECRET}"}`, String.raw`{"a":"\"N\"","b":"key:\n[key]"}`],
    [String.raw`{"M\u00fcller, J":[1234,5,true]}`, String.raw`{"\"N\"":["[pin]",5,true]}`],
    [JSON.stringify({ a: JSON.stringify([`\n${SECRET}`]) }), JSON.stringify({ a: '["\\n[key]"]' })],
    ['{"a":"[1, Müller, J]"}', String.raw`{"a":"[1, \"N\"]"}`],
    [String.raw`{'a':'\x73${SECRET.slice(1)}',}`, "{'a':'[key]',}"],
    [String.raw`a="\n${SECRET}"`, String.raw`a="\n[key]"`],
    [String.raw`open "a" in C:\new\team`, 'open "a" in [path]'],
  ])('has its input searched decoded: %s', async (input, redacted) => {
    const rules = [...redact, { match: 'Müller, J', with: '"N"' }, { match: /^\d{4}$/, with: '[pin]' }];
    rules.push({ match: 'C:\\new\\team', with: '[path]' });
    const native = await run(createAgent, [call(0, 'nope', input)], rules);
    const written = await run(createReActAgent, chunked(`Action: nope\nAction Input: ${input}`), rules);
    for (const { events, end } of [native, written]) {
      expect(end.messages[0].toolCalls[0].arguments).toBe(redacted);
      expect(leaksIn(events)).toEqual([]);
    }
  });

  test.each([
    ['echo!!', /!+/, []],
    ['Echo', /E/, ['echo']],
    ['echo', /echo/, ['echo']],
  ])('a rule does not change which tool %s runs', async (name, match, tools) => {
    const { events } = await run(createAgent, [call(0, name)], [{ match, with: '' }]);
    expect(ofType(events, 'toolStart').map(({ action }) => action)).toEqual(tools);
  });
});
