// Uses only released options. `8b14770/*.json` hold what that release gave for each scenario.
import { from, of, scan } from 'rxjs';
import * as api from 'stepstream';
import * as agents from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { collect, responseOf } from '../support/replies.js';
import { act, answer } from '../support/steps.js';
import { bodyOf, PROVIDERS } from '../support/wire.js';

const { defineTool, fromResponse, parseReAct, reduceConversation, runTools, toSSEResponse } = api;
const whole = (text) => ({ text: [text] });
const eventsOf = async (source) => (await collect(source)).events;
const tools = [
  defineTool({ name: 'go', description: 'Goes', execute: (text, call) => [text, ...Object.keys(call)] }),
  defineTool({ name: 'fail', description: 'Fails', retries: 0, execute: () => Promise.reject('Down') }),
];
const step = (...chunks) => from(chunks).pipe(parseReAct());
const call = (index, name, json) => ({ type: 'toolCall', index, name, arguments: json });

function run(create, script, options) {
  const model = scriptedModel(script.map((reply) => (typeof reply === 'string' ? whole(reply) : reply)));
  const events = create({ model, tools, prompt: 'P', ...options }).run('A task', { traceId: 'trace' });
  return { model, events };
}

const react = (options) =>
  run(
    agents.createReActAgent,
    [act('go', "{'input': 'x'}"), act('fail', 'x'), 'Prose', answer('ok')],
    options,
  );

async function withRequests({ model, events }) {
  return { events: await eventsOf(events), requests: model.requests };
}

export const SCENARIOS = {
  'a step': () => eventsOf(step('<think>hm</think>Well.\n', act('go', '{}'), '\nAction: more')),
  'an overruled step': () => eventsOf(step(act('go', '{}'), '\nFinal Answer: 4')),
  'two native calls': () => eventsOf(step(call(0, 'go', '{}'), call(1, 'go', '{}')).pipe(runTools(tools))),
  snapshots: () => eventsOf(step(act('go', '{"a": 1}')).pipe(api.snapshots())),
  partialArguments: () => eventsOf(step(act('go', '{"a": "b"}')).pipe(api.partialArguments())),
  'a ReAct run': () => withRequests(react()),
  'a native run': () =>
    withRequests(
      run(agents.createReActAgent, [{ toolCalls: [{ name: 'go', arguments: '{}' }] }, 'ok'], {
        nativeTools: true,
      }),
    ),
  'a plan': () => eventsOf(run(agents.createPlanExecuteAgent, ['["a"]', answer('1'), answer('2')]).events),
  trials: () =>
    eventsOf(
      run(agents.createReflexionAgent, [answer('no'), 'Lesson', answer('ok')], {
        verify: (text) => text === 'ok',
      }).events,
    ),
  async logs() {
    const records = [];
    await collect(react({ observers: [agents.logRun((record) => records.push(record))] }).events);
    return records;
  },
  conversation: async () => (await eventsOf(react().events.pipe(scan(reduceConversation, [])))).at(-1),
  executeStep: () => api.executeStep(act('go', 'x'), tools),
  'a cancelled action in the conversation': async () =>
    (await eventsOf(of(act('go', 'x'), answer('4')).pipe(parseReAct(), scan(reduceConversation, [])))).at(-1),
};

for (const protocol of ['stepstream', 'ai-sdk', 'ag-ui']) {
  SCENARIOS[`SSE as ${protocol}`] = async () =>
    (await toSSEResponse(react().events, { protocol }).text())
      .split('\n\n')
      .map((frame) => (frame.startsWith('data: {') ? JSON.parse(frame.slice(6)) : frame));
}
for (const provider of PROVIDERS) {
  const body = bodyOf(provider, { text: ['a'], call: { name: 'go', arguments: ['{"q":', '1}'] } });
  SCENARIOS[`chunks of ${provider}`] = () => eventsOf(fromResponse(responseOf([body])));
}

/** Plain JSON, less clocks and random ids. */
export function steady(value) {
  const json = JSON.stringify(value, (key, field) => {
    if (field instanceof Error) return { code: field.code, message: field.message };
    return ['startedAt', 'endedAt', 'timestamp', 'traceId'].includes(key) ? typeof field : field;
  });
  return JSON.parse(json.replace(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g, 'UUID'));
}
