import { concat, NEVER, of, Subject } from 'rxjs';
import { createPlanExecuteAgent } from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { textOf } from '../support/events.js';
import { act, answer, endlessTool, lastMessage, ofType, ran } from '../support/steps.js';

async function runPlan({
  plans = ['["a", "b"]'],
  steps = () => answer('result'),
  replans = ['Final Answer: ok'],
  ...options
}) {
  const [planner, model, replanner] = [plans, steps, replans].map((script) => scriptedModel(script));
  const agent = createPlanExecuteAgent({
    model,
    planner: { model: planner },
    replanner: { model: replanner },
    ...options,
  });
  return { planner, model, replanner, ...(await ran(agent)) };
}

test('each step sees the earlier results, and only the response streams as the answer', async () => {
  const { events, end, model, replanner } = await runPlan({
    steps: [act('go', 'x'), answer('first result'), answer('second result')],
    replans: ['["b"]', 'Thought: fine.\nFinal Answer: All of ["it"] is done'],
    tools: { go: () => 'found' },
  });
  expect(lastMessage(model.requests[2])).toMatch(/A task[^]*1\. a\nResult: first result[^]*: b$/);
  expect(lastMessage(replanner.requests[0])).toContain('Steps remaining: ["b"]');
  expect(ofType(events, 'planStepEnd').map(({ result }) => result)).toEqual([
    'first result',
    'second result',
  ]);
  expect(ofType(events, 'planRevised')).toEqual([]);
  expect(ofType(events, 'answerDelta').length).toBeGreaterThan(1);
  expect([textOf(events, 'answerDelta'), end.answer]).toEqual([
    'All of ["it"] is done',
    'All of ["it"] is done',
  ]);
});

test('the first step starts while the planner writes, and unsubscribing stops both', () => {
  const plan = new Subject();
  const go = endlessTool();
  const agent = createPlanExecuteAgent({
    model: () => [act('go', '{}')],
    planner: { model: () => plan },
    tools: { go },
  });
  const subscription = agent.run('A task').subscribe();
  plan.next('["first');
  expect(go.signals).toHaveLength(0);
  plan.next('"');
  expect(go.signals).toHaveLength(1);
  subscription.unsubscribe();
  expect([plan.observed, go.signals[0].aborted]).toEqual([false, true]);
});

test.each([
  'Here is [my] plan:\n```json\n["a \\"🦦\\"]", "乙"]\n```\nGood ["luck"]',
  '{"steps": ["a \\"🦦\\"]", "乙"]}',
  '<think>["no"]</think>[\r\n "a \\"🦦\\"]",\r\n "乙"\r\n]',
])('the plan is found in %j, cut at each character', async (text) => {
  const { events } = await runPlan({ plans: [{ text: text.split('') }] });
  expect(ofType(events, 'plan')).toEqual([{ type: 'plan', steps: ['a "🦦"]', '乙'] }]);
});

test.each([
  ['1. a', 'no JSON array'],
  ['["a", "b"', 'never closed'],
  ['["a" "b"]', 'not valid JSON'],
  ['[{"step": "a"}]', 'must be a string'],
])('the malformed plan %s is retried with the reason, and no step runs twice', async (plan, reason) => {
  const { planner, events, end } = await runPlan({ plans: [plan, '["a", "b"]'] });
  expect(lastMessage(planner.requests[1])).toContain(reason);
  expect([ofType(events, 'planStepStart').length, end.answer]).toEqual([1, 'ok']);
});

test('a failed step is shown to the replanner, which revises the plan', async () => {
  const { events, replanner } = await runPlan({
    steps: ['prose', answer('fine')],
    maxSteps: 1,
    replans: ['["c"]', 'Final Answer: ok'],
  });
  expect(lastMessage(replanner.requests[0])).toContain('Failed: maxSteps');
  expect(ofType(events, 'planRevised')).toMatchObject([{ steps: ['c'] }]);
  expect(ofType(events, 'planStepStart').map(({ text }) => text)).toEqual(['a', 'c']);
});

test('an empty plan with no response goes back to the replanner', async () => {
  const { replanner, model, end } = await runPlan({ replans: ['[]', 'Final Answer: ok'] });
  expect(lastMessage(replanner.requests[1])).toContain('Give the remaining steps');
  expect([model.requests.length, end.answer]).toEqual([1, 'ok']);
});

test.each([
  ['invalidPlan', { plans: () => 'No plan' }, 0],
  ['maxPlanSteps', { replans: () => '["again"]', maxPlanSteps: 3 }, 3],
  ['maxReplans', { replans: () => '[]', maxReplans: 2 }, 1],
])('runEnd names the bound %s', async (outcome, options, steps) => {
  const { end, events } = await runPlan(options);
  expect([end.outcome, end.answer, ofType(events, 'planStepEnd').length]).toEqual([outcome, null, steps]);
});

test('the replanner, which writes the answer, is asked for the output format', async () => {
  const output = z.object({ total: z.number() });
  const { replanner, end } = await runPlan({ output, replans: ['Final Answer: {"total": 3}'] });
  expect(replanner.requests[0].messages[0].content).toMatch(/JSON Schema: .*"total"/);
  expect(end.output).toEqual({ total: 3 });
});

test('each role has its own prompt', async () => {
  const model = scriptedModel(
    ['["a"]', answer('result'), 'Final Answer: ok'].map((text) => ({ text: [text] })),
  );
  await ran(
    createPlanExecuteAgent({
      model,
      planner: { prompt: 'P' },
      executor: { prompt: 'E' },
      replanner: { prompt: () => 'R' },
    }),
  );
  expect(model.requests.map(({ messages }) => messages[0].content)).toEqual(['P', 'E', 'R']);
});

test("the executor's model failing errors the run", async () => {
  await expect(runPlan({ steps: [] })).rejects.toThrow('no reply');
});

test.each([
  ['a plan that is retried', ['["Pay Bob", 5]', '["Pay Bob.", "Tell Ann"]'], ['Pay Bob.']],
  ['a retry that keeps its step', ['["Pay Bob", 5]', '["Pay Bob", "Tell Ann"]'], ['Pay Bob']],
  ['a bracket in prose', ['I must not do ["Pay Bob"] yet. Plan: ["Check"]'], ['Check']],
  ['a bracket after a colon', ['Not this: ["Pay Bob"] yet.\n["Check"]'], ['Check']],
  ['two plans', ['["Pay Bob"]\nOr:\n["Check"]', '["Check"]'], ['Check']],
  ['no valid plan', () => '["Pay Bob", 5]', []],
])('side effects wait for the whole plan: %s', async (_name, plans, expected) => {
  const paid = [];
  const pay = Object.assign((text) => paid.push(text), { sideEffects: true });
  const steps = ({ messages }) =>
    messages.length > 2 ? answer('paid') : act('pay', messages[1].content.split(': ').at(-1));
  await runPlan({ plans, steps, tools: { pay } });
  expect(paid).toEqual(expected);
});

test('the replanner hears why a step failed', async () => {
  const tools = { go: () => Promise.reject(new Error('The road is closed')) };
  const { replanner } = await runPlan({ steps: () => act('go', 'x'), tools, maxSteps: 1 });
  expect(lastMessage(replanner.requests[0])).toContain('The road is closed');
});

test('a first step that fails ends the run while the planner still writes', async () => {
  const planner = { model: () => concat(of('["a", '), NEVER) };
  const agent = createPlanExecuteAgent({ model: () => Promise.reject(new Error('No model')), planner });
  await expect(agent.ask('A task')).rejects.toThrow('No model');
});
