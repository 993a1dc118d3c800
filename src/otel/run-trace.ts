import { type Attributes, context, type Span, SpanStatusCode, trace, type Tracer } from '@opentelemetry/api';
import type { AgentEvent } from '../protocol/run.js';
import type { Instruments } from './instruments.js';

function secondsSince(start: number): number {
  return (performance.now() - start) / 1000;
}

/** The spans and measurements of one run. They hold names and numbers, never prompts or results. */
export class RunTrace {
  readonly #tracer: Tracer;
  readonly #instruments: Instruments;
  readonly #attributes: Attributes;
  readonly #startedAt = performance.now();
  readonly #run: Span;
  #step: Span | undefined;
  #tool: Span | undefined;
  #stepStartedAt = 0;
  #awaitsToken = false;
  #iterations = 0;
  #isEnded = false;

  constructor(
    tracer: Tracer,
    instruments: Instruments,
    { agent, traceId }: Extract<AgentEvent, { type: 'runStart' }>,
  ) {
    this.#tracer = tracer;
    this.#instruments = instruments;
    this.#attributes = { agent };
    this.#run = tracer.startSpan('stepstream.run', { attributes: { agent, 'stepstream.trace_id': traceId } });
  }

  note(event: AgentEvent): void {
    const { firstToken, toolStart, toolCalls, errors } = this.#instruments;
    if (this.#awaitsToken && /Delta$|^actionStart$/.test(event.type)) {
      this.#awaitsToken = false;
      firstToken.record(secondsSince(this.#stepStartedAt), this.#attributes);
    }
    if (event.type === 'stepStart') {
      this.#step?.end();
      this.#step = this.#child(this.#run, 'stepstream.step', {
        iteration: (this.#iterations = event.iteration),
      });
      this.#stepStartedAt = performance.now();
      this.#awaitsToken = true;
    } else if (event.type === 'planStepEnd' || event.type === 'trialEnd') {
      this.#step?.end();
      this.#step = undefined;
    } else if (event.type === 'toolStart') {
      this.#tool = this.#child(this.#step ?? this.#run, 'stepstream.tool', { tool: event.action });
      toolStart.record(secondsSince(this.#stepStartedAt), this.#attributes);
      toolCalls.add(1, { tool: event.action });
    } else if (
      event.type === 'toolResult' ||
      event.type === 'toolError' ||
      event.type === 'actionCancelled'
    ) {
      if (event.type === 'toolError') this.#tool?.setStatus({ code: SpanStatusCode.ERROR });
      this.#tool?.end();
      this.#tool = undefined;
    } else if (event.type === 'recovery') {
      errors.add(1, { kind: event.kind });
    } else if (event.type === 'runEnd') {
      const { inputTokens, outputTokens } = event.state.usage;
      this.#run.setAttributes({
        'gen_ai.usage.input_tokens': inputTokens,
        'gen_ai.usage.output_tokens': outputTokens,
      });
      this.end(event.outcome);
    }
  }

  fail(): void {
    this.#instruments.errors.add(1, { kind: 'model' });
    this.#run.setStatus({ code: SpanStatusCode.ERROR });
    this.end('error');
  }

  end(outcome: string): void {
    if (this.#isEnded) return;
    this.#isEnded = true;
    const attributes = { ...this.#attributes, outcome };
    this.#instruments.iterations.record(this.#iterations, attributes);
    this.#instruments.duration.record(secondsSince(this.#startedAt), attributes);
    this.#tool?.end();
    this.#step?.end();
    this.#run.setAttribute('outcome', outcome).end();
  }

  #child(parent: Span, name: string, attributes: Attributes): Span {
    return this.#tracer.startSpan(name, { attributes }, trace.setSpan(context.active(), parent));
  }
}
