import { mayHaveRun } from '../../protocol/calls.js';
import type { RunEvent } from '../../protocol/run.js';
import { MAY_HAVE_RUN, type Part, type ProsePart, type ToolPart } from './conversation.js';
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

export function changeTool(
  parts: Part[],
  { id }: { id: string },
  change: (tool: ToolPart) => Partial<ToolPart>,
): Part[] {
  const tool = parts.findLast((part): part is ToolPart => part.type === 'tool' && part.id === id);
  return tool ? parts.with(parts.lastIndexOf(tool), { ...tool, ...change(tool) }) : parts;
}

function changePlan(parts: Part[], event: RunEvent): Part[] {
  const plan = parts.find((part) => part.type === 'plan');
  const changed: Part = { type: 'plan', steps: reducePlan(plan?.steps ?? [], event, parts) };
  return plan ? parts.with(parts.indexOf(plan), changed) : addPart(parts, changed);
}

function isOver({ status }: { status: string }): boolean {
  return status === 'done' || status === 'failed' || status === 'cancelled';
}

/** Its own, or those that its sub-agent has begun. */
function hasSideEffects(part: Part): boolean {
  return part.type === 'tool' && (part.sideEffects ?? part.child?.parts.some(hasSideEffects) ?? false);
}

/** Leaves nothing that looks as if it were still going on. A side effect that began is never shown as cancelled. */
export function finishParts(parts: Part[], mayHaveBegun: (tool: ToolPart) => boolean): Part[] {
  return closeProse(parts).map((part): Part => {
    if (part.type === 'plan')
      return {
        ...part,
        steps: part.steps.map((step) => (isOver(step) ? step : { ...step, status: 'cancelled' })),
      };
    if (part.type !== 'tool' || isOver(part)) return part;
    if (part.isDenied) return { ...part, status: 'failed' };
    // Only `toolStart` says what kind a tool is, so one that may have started unseen counts as a side effect.
    const isUnseen = mayHaveBegun(part);
    return mayHaveRun(part.status, isUnseen || hasSideEffects(part), isUnseen || part.status === 'running')
      ? { ...part, status: 'failed', output: MAY_HAVE_RUN, resultUnknown: true }
      : { ...part, status: 'cancelled' };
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
    case 'toolStart': {
      const { action, sideEffects, prefetched, byProvider } = event;
      const facts = Object.entries({ sideEffects, prefetched, byProvider }).filter(([, fact]) => fact);
      return changeTool(parts, event, () => ({ status: 'running', action, ...Object.fromEntries(facts) }));
    }
    case 'toolProgress':
      return changeTool(parts, event, () => ({ progress: event.data }));
    case 'toolResult':
      return changeTool(parts, event, () => ({
        status: 'done',
        output: event.observation,
        result: event.result,
      }));
    case 'toolError':
      return changeTool(parts, event, () => ({
        status: 'failed',
        output: event.error.message,
        ...(event.resultUnknown && { resultUnknown: true }),
      }));
    case 'actionCancelled':
      return changeTool(parts, event, () => ({ status: 'cancelled' }));
    case 'source':
      return addPart(parts, { type: 'source', url: event.url, ...(event.title && { title: event.title }) });
    case 'recovery':
      // The other kinds show on their tool.
      return ['format', 'plan'].includes(event.kind)
        ? addPart(parts, { type: 'recovery', message: event.message })
        : parts;
    case 'trialEnd': {
      const { trial, answer, feedback } = event;
      if (event.accepted) return parts;
      // The answer has just been cancelled, and need not show twice.
      const last = parts.at(-1);
      const before =
        last?.type === 'text' && last.text.trim() === answer?.trim() ? parts.slice(0, -1) : parts;
      return addPart(before, { type: 'rejected', trial, answer, feedback });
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
