import type { RunEvent } from '../../protocol/run.js';
import type { PlanItem } from './conversation.js';

function waiting(text: string): PlanItem {
  return { text, status: 'waiting', result: '' };
}

/** The plan after an event. Steps that have begun stay, whatever the planner writes later. */
export function reducePlan(steps: PlanItem[], event: RunEvent): PlanItem[] {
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
      return steps.toSpliced(event.index, 1, { text: event.text, status: 'running', result: '' });
    case 'planStepDelta':
      return changeRunning(({ result }) => ({ result: result + event.text }));
    case 'planStepEnd':
      return changeRunning(() => ({
        status: event.result === null ? 'failed' : 'done',
        result: event.result ?? '',
      }));
    default:
      return steps;
  }
}
