import type { RunEvent } from '../../protocol/run.js';
import type { Part, PlanItem } from './conversation.js';

function waiting(text: string): PlanItem {
  return { text, status: 'waiting', result: '' };
}

/** A model reports on a step even if its tools failed. A later call to the same tool makes up for a failure. */
function hasFailedTool(parts: Part[]): boolean {
  const calls = parts.filter((part) => part.type === 'tool').filter(({ status }) => status !== 'cancelled');
  const lastStatuses = new Map(calls.map(({ action, status }) => [action, status]));
  return [...lastStatuses.values()].includes('failed');
}

/** The plan after an event. Steps that have begun stay, whatever the planner writes later. */
export function reducePlan(steps: PlanItem[], event: RunEvent, parts: Part[]): PlanItem[] {
  const begun = steps.filter(({ status }) => status !== 'waiting');
  const changeRunning = (change: (step: PlanItem) => Partial<PlanItem>): PlanItem[] =>
    steps.map((step) => (step.status === 'running' ? { ...step, ...change(step) } : step));

  switch (event.type) {
    case 'planStep':
      return event.index < begun.length ? begun : [...steps.slice(0, event.index), waiting(event.text)];
    case 'plan':
      // A first step that was begun early stays only if the plan has it.
      return event.steps.map((text, index) => (begun[index]?.text === text ? begun[index] : waiting(text)));
    case 'planRevised':
      return [...begun, ...event.steps.map(waiting)];
    case 'planStepStart':
      return steps.toSpliced(event.index, 1, {
        ...waiting(event.text),
        status: 'running',
        firstPart: parts.length,
      });
    case 'planStepDelta':
      return changeRunning(({ result }) => ({ result: result + event.text }));
    case 'planStepEnd':
      return changeRunning(({ firstPart }) => ({
        status: event.result === null || hasFailedTool(parts.slice(firstPart)) ? 'failed' : 'done',
        result: event.result ?? '',
      }));
    default:
      return steps;
  }
}
