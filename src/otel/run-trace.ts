import { type Attributes, context, type Span, SpanStatusCode, trace, type Tracer } from '@opentelemetry/api';
import { enclose } from '../common/enclose.js';
import { StepstreamError, toError } from '../common/errors.js';
import { type CallEvent, CallTracker, endsCall, isCallEvent } from '../protocol/calls.js';
import type { Usage } from '../protocol/model.js';
import type { RunEvent } from '../protocol/run.js';
import type { Instruments } from './instruments.js';

function secondsSince(start: number): number {
  return (performance.now() - start) / 1000;
}

function markFailed(span: Span, error: unknown): void {
  span.setStatus({ code: SpanStatusCode.ERROR });
  span.setAttribute('error.type', error instanceof StepstreamError ? error.code : toError(error).name);
}

/** The spans and measurements of one run. They hold names and numbers, never prompts or results. */
export class RunTrace {
  readonly #tracer: Tracer;
  readonly #instruments: Instruments;
  readonly #attributes: Attributes;
  readonly #startedAt = performance.now();
  readonly #run: Span;
  #step: Span | undefined;
  readonly #calls = new CallTracker((): { span?: Span } => ({}));
  #stepStartedAt = performance.now();
  #awaitsToken = false;
  #iterations = 0;
  #isEnded = false;

  constructor(
    tracer: Tracer,
    instruments: Instruments,
    { agent, traceId }: Extract<RunEvent, { type: 'runStart' }>,
  ) {
    this.#tracer = tracer;
    this.#instruments = instruments;
    this.#attributes = { agent };
    this.#run = tracer.startSpan('stepstream.run', {
      attributes: {
        agent,
        'stepstream.trace_id': traceId,
        'gen_ai.operation.name': 'invoke_agent',
        'gen_ai.agent.name': agent,
      },
    });
  }

  note(event: RunEvent): void {
    const { firstToken, errors } = this.#instruments;
    if (this.#awaitsToken && /Delta$|^actionStart$/.test(event.type)) {
      this.#awaitsToken = false;
      firstToken.record(secondsSince(this.#stepStartedAt), this.#attributes);
    }
    if (event.type === 'stepStart') {
      this.#step?.end();
      this.#step = this.#child(this.#run, 'stepstream.step', {
        iteration: (this.#iterations = event.iteration),
        'gen_ai.operation.name': 'chat',
      });
      this.#stepStartedAt = performance.now();
      this.#awaitsToken = true;
    } else if (event.type === 'planStepEnd' || event.type === 'trialEnd') {
      this.#step?.end();
      this.#step = undefined;
    } else if (isCallEvent(event)) {
      this.#noteCall(event);
    } else if (event.type === 'recovery') {
      errors.add(1, { kind: event.kind });
    } else if (event.type === 'runEnd') {
      this.#noteUsage(event.state.usage);
      this.end(event.outcome);
    }
  }

  fail(error: unknown): void {
    this.#instruments.errors.add(1, { kind: 'model' });
    markFailed(this.#run, error);
    this.#noteUsage((error as Partial<StepstreamError> | undefined)?.usage);
    this.end('error');
  }

  end(outcome: string): void {
    if (this.#isEnded) return;
    this.#isEnded = true;
    const attributes = { ...this.#attributes, outcome };
    this.#instruments.iterations.record(this.#iterations, attributes);
    this.#instruments.duration.record(secondsSince(this.#startedAt), attributes);
    for (const { span } of this.#calls) span?.end();
    this.#step?.end();
    this.#run.setAttribute('outcome', outcome).end();
  }

  #noteCall(event: CallEvent): void {
    const call = this.#calls.follow(event);
    if (!call) return;
    if (event.type === 'toolStart') {
      const { action: tool, id } = event;
      const span = (call.span = this.#child(this.#step ?? this.#run, 'stepstream.tool', {
        tool,
        'gen_ai.operation.name': 'execute_tool',
        'gen_ai.tool.name': tool,
        'gen_ai.tool.type': 'function',
        'gen_ai.tool.call.id': id,
      }));
      enclose((callIt) => context.with(trace.setSpan(context.active(), span), callIt));
      this.#instruments.toolStart.record(secondsSince(this.#stepStartedAt), this.#attributes);
      this.#instruments.toolCalls.add(1, { tool });
    }
    if (call.span && event.type === 'toolError') markFailed(call.span, event.error);
    if (endsCall(event)) call.span?.end();
  }

  #noteUsage(usage: Usage | undefined): void {
    this.#run.setAttributes({
      'gen_ai.usage.input_tokens': usage?.inputTokens,
      'gen_ai.usage.output_tokens': usage?.outputTokens,
      'gen_ai.usage.cache_read.input_tokens': usage?.cachedTokens,
      'gen_ai.usage.cache_creation.input_tokens': usage?.cacheWriteTokens,
      'gen_ai.usage.reasoning.output_tokens': usage?.reasoningTokens,
    });
  }

  #child(parent: Span, name: string, attributes: Attributes): Span {
    return this.#tracer.startSpan(name, { attributes }, trace.setSpan(context.active(), parent));
  }
}
