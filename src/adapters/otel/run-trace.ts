import { type Context, context, createContextKey, type Span, trace, type Tracer } from '@opentelemetry/api';
import { wrapStartingWork } from '../../common/work-wrappers.js';
import { innermost } from '../../protocol/calls.js';
import type { Usage } from '../../protocol/model.js';
import type { GuessEnd, ModelEnd, RunEvent, RunStart, ToolStart } from '../../protocol/run.js';
import { sumUsage, ZERO_USAGE } from '../../protocol/usage.js';
import {
  agentSpan,
  chatSpan,
  guessSpan,
  markFailed,
  replyAttributes,
  type SpanDescription,
  toolSpan,
  usageAttributes,
} from './conventions.js';
import type { Instruments } from './instruments.js';
import { RunMetrics } from './run-metrics.js';

/** A sub-agent's run belongs to its parent's conversation. */
const CONVERSATION = createContextKey('stepstream conversation id');

interface Telemetry {
  tracer: Tracer;
  instruments: Instruments;
  /** The ids of the runs that are recorded elsewhere. */
  observed: ReadonlySet<string>;
}

/** The spans of one run and of its sub-agents. They hold names and numbers, never prompts or results. */
export class RunTrace {
  readonly #telemetry: Telemetry;
  readonly #metrics: RunMetrics;
  readonly #span: Span;
  readonly #context: Context;
  readonly #requests = new Map<number, { span: Span; endedAt?: number }>();
  readonly #tools = new Map<string, { span: Span; child?: RunTrace }>();
  readonly #guesses = new Map<string, { span: Span; startedAt: number }>();
  /** Summed here, since the state of a resumed run also counts what came before its pause. */
  #usage: Usage | undefined;
  #isEnded = false;

  constructor(telemetry: Telemetry, start: RunStart, parent: Context) {
    const inherited = start.conversationId ? parent.setValue(CONVERSATION, start.conversationId) : parent;
    this.#telemetry = telemetry;
    this.#metrics = new RunMetrics(telemetry.instruments, start);
    this.#span = this.#startSpan(agentSpan(start), inherited);
    this.#context = trace.setSpan(inherited, this.#span);
  }

  note(event: RunEvent): void {
    this.#metrics.note(event);
    const inner = innermost(event);
    if (inner.type === 'modelEnd' && inner.usage)
      this.#usage = sumUsage(this.#usage ?? ZERO_USAGE, inner.usage);

    if (event.type === 'modelStart') this.#requests.set(event.id, { span: this.#begin(chatSpan(event)) });
    else if (event.type === 'modelEnd') this.#endRequest(event);
    else if (event.type === 'toolStart' && !event.byProvider) this.#startTool(event);
    else if (event.type === 'toolError') this.#endTool(event.id, event.error);
    else if (event.type === 'toolResult' || event.type === 'actionCancelled') this.#endTool(event.id);
    else if (event.type === 'guessStart')
      this.#guesses.set(event.id, { span: this.#begin(guessSpan(event)), startedAt: performance.now() });
    else if (event.type === 'guessEnd') this.#endGuess(event);
    else if (event.type === 'childEvent') this.#noteChild(event.id, event.event);
    else if (event.type === 'runEnd') this.end(event.outcome);
  }

  fail(error: unknown): void {
    if (this.#isEnded) return;
    markFailed(this.#span, error);
    this.end('error');
  }

  end(outcome: string): void {
    if (this.#isEnded) return;
    this.#isEnded = true;
    this.#metrics.end(outcome);
    for (const id of this.#tools.keys()) this.#endTool(id);
    for (const { span } of [...this.#requests.values(), ...this.#guesses.values()]) span.end();
    this.#span.setAttributes({ ...usageAttributes(this.#usage), 'stepstream.outcome': outcome }).end();
  }

  #startSpan({ name, kind, attributes }: SpanDescription, parent: Context): Span {
    const conversation = { 'gen_ai.conversation.id': parent.getValue(CONVERSATION) as string | undefined };
    return this.#telemetry.tracer.startSpan(
      name,
      { kind, attributes: { ...attributes, ...conversation } },
      parent,
    );
  }

  /** Starts a span under the run's, and makes it the active span of the request or tool that starts next. */
  #begin(description: SpanDescription): Span {
    const span = this.#startSpan(description, this.#context);
    wrapStartingWork((work) => context.with(trace.setSpan(this.#context, span), work));
    return span;
  }

  #endRequest(event: ModelEnd): void {
    const { span, endedAt } = this.#requests.get(event.id) ?? {};
    if (!span) return;
    this.#requests.delete(event.id);
    if (event.error) markFailed(span, event.error);
    span.setAttributes(replyAttributes(event)).end(endedAt);
  }

  #startTool(event: ToolStart): void {
    // A side effect starts once the reply is whole, and may block before `modelEnd` can say so.
    if (event.sideEffects)
      for (const request of this.#requests.values()) request.endedAt ??= performance.now();
    this.#tools.set(event.id, { span: this.#begin(toolSpan(event)) });
  }

  #endTool(id: string, error?: Error): void {
    const tool = this.#tools.get(id);
    if (!tool) return;
    this.#tools.delete(id);
    // A sub-agent that fails has no last event: its tool's error is its own.
    if (error) tool.child?.fail(error);
    if (error) markFailed(tool.span, error);
    tool.child?.end('aborted');
    tool.span.end();
  }

  /** The span covers the tool's work, and not the wait for the model. */
  #endGuess({ id, outcome, ms }: GuessEnd): void {
    const guess = this.#guesses.get(id);
    this.#guesses.delete(id);
    guess?.span.setAttribute('stepstream.outcome', outcome).end(guess.startedAt + ms);
  }

  #noteChild(id: string, event: RunEvent): void {
    const tool = this.#tools.get(id);
    if (event.type !== 'runStart') return tool?.child?.note(event);
    if (!tool || this.#telemetry.observed.has(event.traceId)) return;
    tool.child?.fail(new Error('The tool was tried again'));
    tool.child = new RunTrace(this.#telemetry, event, trace.setSpan(this.#context, tool.span));
  }
}
