import type { CallEvent } from '../protocol/calls.js';
import type { RunEvent } from '../protocol/run.js';
import type { Part, ProsePart, ToolPart } from './conversation.js';
import { reducePlan } from './reduce-plan.js';

function closeProse(parts: Part[]): Part[] {
  const last = parts.at(-1);
  return last && 'isStreaming' in last && last.isStreaming
    ? parts.with(-1, { ...last, isStreaming: false })
    : parts;
}

export function addPart(parts: Part[], part: Part): Part[] {
  return [...closeProse(parts), part];
}

function write(parts: Part[], type: ProsePart['type'], text: string): Part[] {
  const last = parts.at(-1);
  if (last?.type === type && last.isStreaming) return parts.with(-1, { ...last, text: last.text + text });
  return addPart(parts, { type, text, isStreaming: true });
}

function changeTool(parts: Part[], { id }: CallEvent, change: (tool: ToolPart) => Partial<ToolPart>): Part[] {
  const tool = parts.findLast((part): part is ToolPart => part.type === 'tool' && part.id === id);
  return tool ? parts.with(parts.lastIndexOf(tool), { ...tool, ...change(tool) }) : parts;
}

function changePlan(parts: Part[], event: RunEvent): Part[] {
  const plan = parts.find((part) => part.type === 'plan');
  const changed: Part = { type: 'plan', steps: reducePlan(plan?.steps ?? [], event) };
  return plan ? parts.with(parts.indexOf(plan), changed) : addPart(parts, changed);
}

/** Leaves nothing that looks as if it were still going on. */
export function finishParts(parts: Part[]): Part[] {
  const cancel = <Item extends { status: string }>(item: Item): Item =>
    ['done', 'failed'].includes(item.status) ? item : { ...item, status: 'cancelled' };
  return closeProse(parts).map((part) => {
    if (part.type === 'plan') return { ...part, steps: part.steps.map(cancel) };
    return part.type === 'tool' ? cancel(part) : part;
  });
}

export function reduceParts(parts: Part[], event: RunEvent): Part[] {
  switch (event.type) {
    case 'reasoningDelta':
      return write(parts, 'reasoning', event.text);
    case 'textDelta':
      return write(parts, 'text', event.text);
    case 'thoughtDelta':
      return write(parts, 'thought', event.text);
    case 'reflectionDelta':
      return write(parts, 'reflection', event.text);
    case 'answerDelta':
    case 'settled':
    case 'reflection':
      return closeProse(parts);
    case 'actionStart':
      return addPart(parts, {
        type: 'tool',
        id: event.id,
        action: event.action,
        input: '',
        status: 'writing',
        output: null,
      });
    case 'actionInputDelta':
      return changeTool(parts, event, ({ input }) => ({ input: input + event.text }));
    case 'actionReady':
      return changeTool(parts, event, () => ({ status: 'ready' }));
    case 'toolStart':
      return changeTool(parts, event, () => ({ status: 'running' }));
    case 'toolResult':
      return changeTool(parts, event, () => ({ status: 'done', output: event.observation }));
    case 'toolError':
      return changeTool(parts, event, () => ({ status: 'failed', output: event.error.message }));
    case 'actionCancelled':
      return changeTool(parts, event, () => ({ status: 'cancelled' }));
    case 'recovery':
      // The other kinds show on their tool.
      return ['format', 'plan'].includes(event.kind)
        ? addPart(parts, { type: 'recovery', message: event.message })
        : parts;
    case 'trialEnd': {
      const { trial, answer, feedback } = event;
      return event.accepted ? parts : addPart(parts, { type: 'rejected', trial, answer, feedback });
    }
    case 'planStep':
    case 'plan':
    case 'planRevised':
    case 'planStepStart':
    case 'planStepDelta':
    case 'planStepEnd':
      return changePlan(parts, event);
    default:
      return parts;
  }
}
