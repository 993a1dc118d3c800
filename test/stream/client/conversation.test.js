import { concat, of } from 'rxjs';
import { parseReAct, reduceConversation, runTools } from 'stepstream';
import { createPlanExecuteAgent, createReActAgent } from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { expect, test } from 'vitest';
import { collect } from '../../support/replies.js';
import { failedRun, RUNS } from '../../support/runs.js';
import { act, answer } from '../../support/steps.js';

function freeze(value) {
  if (typeof value === 'object' && value) Object.values(Object.freeze(value)).forEach(freeze);
  return value;
}

/** Each state is frozen, so a reducer that changed one would throw. */
const reduce = (events) => events.reduce((state, event) => freeze(reduceConversation(state, event)), []);
const conversationOf = async (source) => reduce((await collect(source)).events);
const thought = { type: 'thought', text: 'PONDER', isStreaming: false };

test('a ReAct run', async () => {
  const parts = [
    { type: 'reasoning' },
    thought,
    { type: 'tool', action: 'GADGET', input: 'GADGET "in"', status: 'done', output: 'GADGET output' },
    thought,
    { type: 'tool', status: 'failed' },
    { type: 'text' },
    { type: 'recovery' },
    thought,
  ];
  expect(await conversationOf(RUNS.react())).toMatchObject([
    { task: 'A task', parts, answer: 'Otters swim', status: 'done', outcome: 'answered' },
  ]);
});

test('each run is a turn, with its plan or its rejected trials', async () => {
  const [plan, reflexion] = await conversationOf(concat(RUNS.plan(), RUNS.reflexion()));
  expect(plan.parts[0].steps).toMatchObject(
    ['a', 'b'].map((name) => ({ text: `PONDER ${name}`, status: 'done', result: 'PONDER' })),
  );
  expect(reflexion).toMatchObject({
    parts: [
      thought,
      { type: 'rejected', answer: 'Otters fly' },
      { type: 'reflection', text: 'PONDER lesson' },
      thought,
    ],
    answer: 'Otters swim',
  });
});

test.each([
  ['a tool failed', [act('go', 'bad')], 'failed'],
  ['a tool failed, and another succeeded', [act('go', 'bad'), act('other', 'x')], 'failed'],
  ['a tool failed, and then succeeded', [act('go', 'bad'), act('go', 'good')], 'done'],
])("a plan's step that reports after %s", async (_name, calls, status) => {
  const agent = createPlanExecuteAgent({
    model: scriptedModel([...calls, answer('Reported'), act('other', 'y'), answer('Fine')]),
    tools: { go: (input) => (input === 'bad' ? Promise.reject(new Error('No')) : 'ok'), other: () => 'ok' },
    planner: { model: scriptedModel(['["a", "b"]']) },
    replanner: { model: scriptedModel(['["b"]', 'Final Answer: Over']) },
  });
  const [{ parts }] = await conversationOf(agent.run('Go'));
  const [first, second] = parts[0].steps;
  expect([first.status, first.result, second.status]).toEqual([status, 'Reported', 'done']);
  expect(parts.slice(second.firstPart).filter(({ type }) => type === 'tool')).toMatchObject([{ input: 'y' }]);
});

test('a step outside a run is a turn, and keeps a result that comes after it has settled', async () => {
  const late = of(act('go', 'x')).pipe(parseReAct(), runTools({ go: async () => 'late' }));
  expect(await conversationOf(concat(late, RUNS['cancelled while running']()))).toMatchObject([
    { parts: [{ type: 'thought' }, { output: 'late' }], status: 'done' },
    { parts: [thought, { status: 'cancelled' }], answer: 'Otters swim' },
  ]);
});

test('an unlabelled answer shows once', async () => {
  const agent = createReActAgent({ model: () => ['Just ', 'prose'], acceptUnlabelled: true });
  expect(await conversationOf(agent.run('A task'))).toMatchObject([{ parts: [], answer: 'Just prose' }]);
});

test.each([
  [
    { type: 'error', message: 'Lost' },
    { status: 'error', error: 'Lost' },
  ],
  [{ type: 'abort' }, { status: 'done', outcome: 'aborted' }],
])('%j leaves nothing running', async (last, turn) => {
  const { events } = await collect(failedRun());
  expect(reduce([...events, last])).toMatchObject([{ ...turn, parts: [thought, { status: 'cancelled' }] }]);
});

test('stopping a run leaves nothing of it open', () => {
  const events = [{ type: 'runStart', task: 'Go' }, { type: 'actionStart', action: 'go' }, { type: 'abort' }];
  expect(reduce(events)).toMatchObject([
    { status: 'done', outcome: 'aborted', parts: [{ status: 'cancelled' }] },
  ]);
});

test('a resumed run goes on in its turn, also if the page has already shown its decision', () => {
  const start = { type: 'runStart', task: 'Go', traceId: 't' };
  const pause = { type: 'runEnd', outcome: 'paused', pending: [] };
  expect(reduce([start, pause])).toMatchObject([{ status: 'paused' }]);
  expect(reduce([start, pause, { ...start, resumed: [] }, { ...start, resumed: [] }])).toMatchObject([
    { status: 'streaming' },
  ]);
});
