import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import { agentTool, createAgent, createReActAgent } from 'stepstream/agents';
import { traceRun } from 'stepstream/otel';
import { scriptedModel } from 'stepstream/testing';
import { expect, test } from 'vitest';
import { calling } from '../../support/calls.js';
import { collect } from '../../support/replies.js';
import { act, answer } from '../../support/steps.js';

class Reader extends MetricReader {
  async onShutdown() {}
  async onForceFlush() {}
}

async function measure(agentOf) {
  const reader = new Reader();
  const meter = new MeterProvider({ readers: [reader] }).getMeter('test');
  await collect(agentOf([traceRun({ meter })]).run('A task'));
  const { metrics } = (await reader.collect()).resourceMetrics.scopeMetrics[0];
  return Object.fromEntries(metrics.map(({ descriptor, dataPoints }) => [descriptor.name, dataPoints]));
}

const playing = (script) => (observers) =>
  createReActAgent({ model: scriptedModel(script), tools: { go: () => 'ok' }, observers });

test('a run gives its metrics', async () => {
  expect(await measure(playing([act('go', 'x'), act('missing', 'x'), answer('ok')]))).toMatchObject({
    'stepstream.run.iterations': [{ value: { sum: 3 }, attributes: { agent: 'react', outcome: 'answered' } }],
    'stepstream.run.duration': [{ value: { count: 1 } }],
    'stepstream.step.time_to_first_token': [{ value: { count: 3 } }],
    'stepstream.step.time_to_tool_start': [{ value: { count: 1 } }],
    'stepstream.tool.calls': [{ value: 1, attributes: { tool: 'go' } }],
    'stepstream.errors': [{ value: 1, attributes: { kind: 'unknownTool' } }],
  });
});

test("the model's failure is counted", async () => {
  const points = await measure(playing([]));
  expect(points['stepstream.errors']).toMatchObject([{ value: 1, attributes: { kind: 'model' } }]);
});

test.each([false, true])('a sub-agent is counted once, by its name (observed itself: %s)', async (isOwn) => {
  const points = await measure((observers) => {
    const model = scriptedModel(['Found']);
    const child = createAgent({ name: 'scout', model, observers: isOwn ? observers : [] });
    const tools = [agentTool(child, { name: 'ask', description: 'Asks' })];
    return createAgent({
      model: scriptedModel([calling(['ask', '{"input":"x"}']), 'Done']),
      tools,
      observers,
    });
  });
  const runs = points['stepstream.run.duration'].map(({ attributes, value }) => [
    attributes.agent,
    value.count,
  ]);
  expect(Object.fromEntries(runs)).toEqual({ scout: 1, agent: 1 });
});
