import { SpanStatusCode } from '@opentelemetry/api';
import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-base';
import { take } from 'rxjs';
import { createReActAgent } from 'stepstream/agents';
import { traceRun } from 'stepstream/otel';
import { scriptedModel } from 'stepstream/testing';
import { expect, test } from 'vitest';
import { collect } from '../support/replies.js';
import { act, answer } from '../support/steps.js';

class Reader extends MetricReader {
  async onShutdown() {}
  async onForceFlush() {}
}

async function observe(script, ...operators) {
  const exporter = new InMemorySpanExporter();
  const reader = new Reader();
  const tracer = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).getTracer(
    'test',
  );
  const meter = new MeterProvider({ readers: [reader] }).getMeter('test');
  const agent = createReActAgent({
    model: scriptedModel(script),
    tools: { go: () => 'ok' },
    observers: [traceRun({ tracer, meter })],
  });
  await collect(agent.run('A task').pipe(...operators));
  const { metrics } = (await reader.collect()).resourceMetrics.scopeMetrics[0];
  return {
    spans: exporter.getFinishedSpans(),
    points: Object.fromEntries(metrics.map(({ descriptor, dataPoints }) => [descriptor.name, dataPoints])),
  };
}

test('a run gives nested spans and its metrics', async () => {
  const { spans, points } = await observe([act('go', 'x'), act('missing', 'x'), answer('ok')]);
  const nameOf = (id) => spans.find((span) => span.spanContext().spanId === id)?.name;
  const step = ['stepstream.step', 'stepstream.run'];
  expect(spans.map((span) => [span.name, nameOf(span.parentSpanContext?.spanId)])).toEqual([
    ['stepstream.tool', 'stepstream.step'],
    step,
    step,
    step,
    ['stepstream.run', undefined],
  ]);
  expect(points).toMatchObject({
    'stepstream.run.iterations': [{ value: { sum: 3 }, attributes: { outcome: 'answered' } }],
    'stepstream.run.duration': [{ value: { count: 1 } }],
    'stepstream.step.time_to_first_token': [{ value: { count: 3 } }],
    'stepstream.step.time_to_tool_start': [{ value: { count: 1 } }],
    'stepstream.tool.calls': [{ value: 1, attributes: { tool: 'go' } }],
    'stepstream.errors': [{ value: 1, attributes: { kind: 'unknownTool' } }],
  });
});

test("the model's failure marks the run's span", async () => {
  const { spans, points } = await observe([]);
  expect(spans.at(-1).status.code).toBe(SpanStatusCode.ERROR);
  expect(points['stepstream.errors']).toMatchObject([{ attributes: { kind: 'model' } }]);
});

test('unsubscribing ends the open spans', async () => {
  const { spans } = await observe([answer('ok')], take(3));
  expect(spans).toMatchObject([{ name: 'stepstream.step' }, { attributes: { outcome: 'aborted' } }]);
});
