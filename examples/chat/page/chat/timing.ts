import type { ConversationEvent } from 'stepstream';
import type { LookUp } from '../../formats.js';

/** In milliseconds since the epoch, by the server's clock. */
export interface Period {
  start: number;
  end: number;
}

/** In milliseconds since the turn began, by the server's clock. */
export interface Span {
  start: number;
  end?: number;
  isStopped?: boolean;
}

export interface ToolSpan extends Span {
  id: string;
  name: string;
  input: string | null;
  hasSideEffects: boolean;
  /** For a prefetched call: when the model asked for it. */
  askedAt?: number;
}

export interface StepSpan extends Span {
  label: string;
  hasFailed?: true;
  tools: ToolSpan[];
}

export interface Timing {
  /** The server's time at 0. A wait for approval moves it on, so that the wait is not drawn. */
  origin: number;
  latest: number;
  /** A pause for approval ends one run, and its decision begins another. */
  runs: Period[];
  steps: StepSpan[];
  /** The plan's step or the trial that the next steps belong to, and how many it has had. */
  stage: string;
  stepsInStage: number;
}

/** Deltas have no time, and nor has the error of a run that was lost. */
export type TurnEvent = ConversationEvent & { at?: number; code?: string };

export const NEW_TIMING: Timing = { origin: 0, latest: 0, runs: [], steps: [], stage: '', stepsInStage: 0 };

function stop<Each extends Span>(span: Each, at: number): Each {
  return span.end === undefined ? { ...span, end: at, isStopped: true } : span;
}

function stopStep(step: StepSpan, at: number): StepSpan {
  return { ...stop(step, at), tools: step.tools.map((tool) => stop(tool, at)) };
}

function reduceStep(step: StepSpan, event: TurnEvent, at: number): StepSpan {
  switch (event.type) {
    case 'toolStart': {
      const { id, action: name, input, sideEffects = false, prefetched, leadMs = 0, ranMs } = event;
      const start = Math.max(0, at - leadMs);
      const tool = {
        id,
        name,
        input,
        start,
        hasSideEffects: sideEffects,
        ...(prefetched && { askedAt: at }),
        ...(ranMs !== undefined && { end: Math.min(at, start + ranMs) }),
      };
      return { ...step, tools: [...step.tools, tool] };
    }
    case 'toolResult':
    case 'toolError':
    case 'actionCancelled': {
      const isStopped = event.type === 'actionCancelled' || 'resultUnknown' in event;
      const tools = step.tools.map((tool) =>
        tool.id === event.id && tool.end === undefined ? { ...tool, end: at, isStopped } : tool,
      );
      return { ...step, tools };
    }
    case 'settled':
      return { ...step, end: at };
    case 'error':
      return { ...stopStep(step, at), ...(step.end === undefined && { hasFailed: true }) };
    case 'planStepEnd':
    case 'runEnd':
    case 'abort':
      return stopStep(step, at);
    default:
      return step;
  }
}

export function reduceTiming(before: Timing, event: TurnEvent): Timing {
  const now = event.at ?? before.origin + before.latest;
  if (event.type === 'runStart')
    return { ...before, origin: now - before.latest, runs: [...before.runs, { start: now, end: now }] };
  const runs = before.runs.map((run) => (run === before.runs.at(-1) ? { ...run, end: now } : run));
  const timing = { ...before, runs, latest: now - before.origin };
  const { steps, stage, latest } = timing;
  if (event.type === 'planStepStart')
    return { ...timing, stage: `Plan step ${event.index + 1}`, stepsInStage: 0 };
  if (event.type === 'trialStart') return { ...timing, stage: `Trial ${event.trial}`, stepsInStage: 0 };
  if (event.type === 'stepStart') {
    const stepsInStage = timing.stepsInStage + 1;
    const label = stage ? `${stage}, reply ${stepsInStage}` : `Reply ${stepsInStage}`;
    const earlier = steps.map((step) => stopStep(step, latest));
    return { ...timing, stepsInStage, steps: [...earlier, { label, start: latest, tools: [] }] };
  }
  return steps.length
    ? { ...timing, steps: steps.with(-1, reduceStep(steps.at(-1)!, event, latest)) }
    : timing;
}

/** The timing with a lane for each look-up, under the reply that started it. */
export function withLookUps(timing: Timing, lookUps: LookUp[]): Timing {
  const { origin, latest } = timing;
  const lanes = lookUps.map(({ name, start, end }): ToolSpan => ({
    id: name,
    name: 'look-up',
    input: name,
    hasSideEffects: false,
    start: start - origin,
    end: end && end - origin,
  }));
  const stepOf = (lane: Span): StepSpan | undefined =>
    timing.steps.findLast(({ start }) => start <= lane.start);
  return {
    ...timing,
    latest: Math.max(latest, ...lanes.map(({ start, end = start }) => end)),
    steps: timing.steps.map((step) => ({
      ...step,
      tools: [...step.tools, ...lanes.filter((lane) => stepOf(lane) === step)],
    })),
  };
}

/** A stall's edges are known only roughly, so it goes by its middle. */
export function ranThrough({ runs }: Timing, stall: Period): boolean {
  const middle = (stall.start + stall.end) / 2;
  return runs.some(({ start, end }) => start < middle && middle < end);
}

/** How much later the step would have ended if its tools had all started at the end of the reply. */
export function timeSaved({ end: replyEnd, isStopped, tools }: StepSpan): number {
  const isUnfinished = tools.some((tool) => tool.end === undefined || tool.isStopped);
  if (replyEnd === undefined || isStopped || isUnfinished) return 0;
  const longest = Math.max(0, ...tools.map((tool) => tool.end! - tool.start));
  return Math.max(0, replyEnd + longest - Math.max(replyEnd, ...tools.map(({ end }) => end!)));
}
