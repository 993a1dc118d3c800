import type { RunEvent } from 'stepstream/agents';

/** In milliseconds since the turn began, as the page saw it. */
export interface Span {
  start: number;
  end?: number;
  isStopped?: boolean;
}

export interface ToolSpan extends Span {
  id: string | undefined;
  name: string;
}

export interface StepSpan extends Span {
  label: string;
  firstToken?: number;
  tools: ToolSpan[];
}

export interface Timing {
  /** The clock's time at 0. A wait for approval moves it on, so that the wait is not drawn. */
  origin: number;
  latest: number;
  steps: StepSpan[];
  /** The plan's step or the trial that the next steps belong to, and how many it has had. */
  stage: string;
  stepsInStage: number;
}

export type TurnEvent = RunEvent | { type: 'error'; message: string } | { type: 'abort' };

export function newTiming(now: number): Timing {
  return { origin: now, latest: 0, steps: [], stage: '', stepsInStage: 0 };
}

function stop<Each extends Span>(span: Each, at: number): Each {
  return span.end === undefined ? { ...span, end: at, isStopped: true } : span;
}

function reduceStep(step: StepSpan, event: TurnEvent, at: number): StepSpan {
  const endTool = (id: string | undefined, isStopped: boolean): StepSpan => ({
    ...step,
    tools: step.tools.map((tool) =>
      tool.id === id && tool.end === undefined ? { ...tool, end: at, isStopped } : tool,
    ),
  });
  switch (event.type) {
    case 'toolStart':
      return { ...step, tools: [...step.tools, { id: event.id, name: event.action, start: at }] };
    case 'toolResult':
    case 'toolError':
    case 'actionCancelled':
      return endTool(event.id, event.type === 'actionCancelled');
    case 'settled':
      return { ...step, end: at };
    case 'runEnd':
    case 'error':
    case 'abort':
      return { ...stop(step, at), tools: step.tools.map((tool) => stop(tool, at)) };
    default:
      // The planner writes beside a step, and its tokens are not the step's.
      return step.end !== undefined || event.type === 'planStep' || event.type === 'plan'
        ? step
        : { firstToken: at, ...step };
  }
}

export function reduceTiming(before: Timing, event: TurnEvent, now: number): Timing {
  if (event.type === 'runStart') return { ...before, origin: now - before.latest };
  const timing = { ...before, latest: now - before.origin };
  const { steps, stage, latest } = timing;
  if (event.type === 'planStepStart')
    return { ...timing, stage: `Plan step ${event.index + 1}`, stepsInStage: 0 };
  if (event.type === 'trialStart') return { ...timing, stage: `Trial ${event.trial}`, stepsInStage: 0 };
  if (event.type === 'stepStart') {
    const stepsInStage = timing.stepsInStage + 1;
    const label = stage ? `${stage}, reply ${stepsInStage}` : `Reply ${stepsInStage}`;
    return { ...timing, stepsInStage, steps: [...steps, { label, start: latest, tools: [] }] };
  }
  return steps.length
    ? { ...timing, steps: steps.with(-1, reduceStep(steps.at(-1)!, event, latest)) }
    : timing;
}

/** How much later the step would have ended if its tools had all started at the end of the stream. */
export function timeSaved({ end: streamEnd, isStopped, tools }: StepSpan): number {
  const finished = tools.filter(({ end, isStopped: wasCut }) => end !== undefined && !wasCut);
  if (streamEnd === undefined || isStopped || !tools.length || finished.length < tools.length) return 0;
  const longest = Math.max(...tools.map(({ start, end }) => end! - start));
  return Math.max(0, streamEnd + longest - Math.max(streamEnd, ...tools.map(({ end }) => end!)));
}
