import { AsyncLocalStorage } from 'node:async_hooks';
import { context, ROOT_CONTEXT } from '@opentelemetry/api';
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-base';
import { createAgent } from 'stepstream/agents';
import { traceRun } from 'stepstream/otel';
import { scriptedModel } from 'stepstream/testing';
import { expect, test } from 'vitest';
import { calling, settleDown } from '../support/calls.js';
import { ran } from '../support/steps.js';

const storage = new AsyncLocalStorage();
context.setGlobalContextManager({
  active: () => storage.getStore() ?? ROOT_CONTEXT,
  with: (active, run) => storage.run(active, run),
});

test("spans have GenAI's attributes, and each tool runs inside its own", async () => {
  const exporter = new InMemorySpanExporter();
  const tracer = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).getTracer(
    'test',
  );
  const tracing = (name) => async () => {
    await settleDown();
    tracer.startSpan(name).end();
  };
  const tools = { one: tracing('in one'), two: tracing('in two') };
  const model = scriptedModel([calling('one', 'two'), 'Done']);
  const { end } = await ran(createAgent({ model, tools, observers: [traceRun({ tracer })] }));

  const spans = exporter.getFinishedSpans();
  const parentOf = (name) => {
    const { spanId } = spans.find((span) => span.name === name).parentSpanContext;
    return spans.find((span) => span.spanContext().spanId === spanId).attributes;
  };
  for (const { id, action } of end.state.toolHistory) {
    expect(parentOf(`in ${action}`)).toMatchObject({
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': action,
      'gen_ai.tool.call.id': id,
    });
  }
  expect(parentOf('stepstream.tool')['gen_ai.operation.name']).toBe('chat');
  expect(parentOf('stepstream.step')).toMatchObject({
    'gen_ai.operation.name': 'invoke_agent',
    'gen_ai.usage.output_tokens': end.state.usage.outputTokens,
  });
});
