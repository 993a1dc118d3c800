import { invalid } from '../../common/errors.js';
import type { RunEvent, RunState } from '../../protocol/run.js';
import type { Step } from '../../protocol/step.js';
import type { ClientEvent } from './client-events.js';

export type Topic = 'thoughts' | 'tools';

type Visibility = Topic | 'answer' | 'server';
type FieldOf<Event> = Event extends unknown ? keyof Event : never;
type Rule<Type> = [Visibility, ...fields: FieldOf<Extract<RunEvent, { type: Type }>>[]];

/**
 * Who may see each event, and the fields that are sent. A field that is not listed is dropped.
 * `server` events hold raw replies and file paths, and are never sent.
 */
const EVENTS: { [Type in RunEvent['type']]: Rule<Type> } = {
  runStart: ['answer', 'agent', 'name', 'task', 'traceId', 'resumed'],
  stepStart: ['answer', 'iteration'],
  answerDelta: ['answer', 'text'],
  answerCancelled: ['answer'],
  source: ['answer', 'url', 'title'],
  finalAnswer: ['answer', 'text'],
  settled: ['answer', 'step', 'problems', 'actions', 'lostBefore'],
  trialStart: ['answer', 'trial'],
  trialEnd: ['answer', 'trial', 'accepted', 'answer', 'feedback', 'error'],
  runEnd: ['answer', 'outcome', 'answer', 'state', 'output', 'pending', 'usageIncomplete'],
  reasoningDelta: ['thoughts', 'text'],
  textDelta: ['thoughts', 'text'],
  thoughtDelta: ['thoughts', 'text'],
  planStep: ['thoughts', 'index', 'text'],
  plan: ['thoughts', 'steps'],
  planStepStart: ['thoughts', 'index', 'text'],
  planStepDelta: ['thoughts', 'text'],
  planStepEnd: ['thoughts', 'index', 'text', 'outcome', 'result'],
  planRevised: ['thoughts', 'steps'],
  reflectionDelta: ['thoughts', 'text'],
  reflection: ['thoughts', 'trial', 'text'],
  actionStart: ['tools', 'id', 'action', 'dynamic'],
  actionInputDelta: ['tools', 'id', 'text'],
  actionReady: ['tools', 'id', 'action', 'input', 'unclosed', 'isCall'],
  actionCancelled: ['tools', 'id', 'action'],
  inputRepaired: ['tools', 'id', 'action', 'input', 'repaired'],
  toolStart: ['tools', 'id', 'action', 'input', 'sideEffects', 'prefetched', 'leadMs', 'ranMs', 'byProvider'],
  toolResult: ['tools', 'id', 'action', 'observation', 'result'],
  toolError: ['tools', 'id', 'action', 'error', 'resultUnknown'],
  recovery: ['tools', 'kind', 'message'],
  toolProgress: ['tools', 'id', 'action', 'data'],
  childEvent: ['tools', 'id', 'event'],
  modelStart: ['server'],
  modelEnd: ['server'],
  modelReply: ['server'],
  guessStart: ['server'],
  guessEnd: ['server'],
  warning: ['server'],
};

function pick<Value extends object>(value: Value, keys: readonly PropertyKey[]): Value {
  const picked: Partial<Value> = {};
  for (const key of keys as (keyof Value)[]) if (value[key] !== undefined) picked[key] = value[key];
  return picked as Value;
}

export function checkWithhold(withhold: readonly Topic[] = []): void {
  if (!Array.isArray(withhold) || withhold.some((topic) => topic !== 'thoughts' && topic !== 'tools'))
    throw invalid("withhold must list 'thoughts', 'tools' or both");
}

const RULES = new Map(
  Object.entries(EVENTS).map(([type, [visibility, ...fields]]) => [
    type,
    { visibility, fields: ['type', ...fields, 'at'] },
  ]),
);

/** Gives what the client may see of an event, if anything. Its result can be filtered again. */
export type EventFilter = <Event extends RunEvent | ClientEvent>(event: Event) => Event | undefined;

/** The filter for the events of one stream, or for those of one sub-agent in it. */
export function visibilityFilter(withhold: readonly Topic[] = [], isChild = false): EventFilter {
  const hidesThoughts = withhold.includes('thoughts');
  const hidesTools = withhold.includes('tools');
  /** In a plan, a step's answer is an intermediate result. */
  let isPlan = false;
  const children = new Map<string, EventFilter>();

  const visibleStep = (step: Step): Step => {
    const hidesAnswer = hidesThoughts && isPlan;
    return {
      thought: hidesThoughts ? '' : step.thought,
      action: hidesTools ? null : step.action,
      action_input: hidesTools ? null : step.action_input,
      final_answer: hidesAnswer ? null : step.final_answer,
      is_final: !hidesAnswer && step.is_final,
    };
  };

  const visibleState = (state: RunState): RunState => ({
    ...pick(state, ['iteration', 'errors', 'usage', 'usageIncomplete']),
    usageByModel: {},
    step: state.step && visibleStep(state.step),
    toolHistory: hidesTools ? [] : state.toolHistory,
  });

  const visibleFields = (event: RunEvent): RunEvent | undefined => {
    switch (event.type) {
      case 'runStart':
        isPlan = event.agent === 'plan';
        return hidesTools && 'resumed' in event ? { ...event, resumed: [] } : event;
      case 'settled': {
        const problems = event.problems.map((problem) => pick(problem, ['code', 'offset', 'message']));
        return {
          ...event,
          step: visibleStep(event.step),
          problems,
          ...(hidesTools && { actions: [], lostBefore: undefined }),
        };
      }
      case 'answerDelta':
        // To the user, a sub-agent's answer is one of the agent's thoughts.
        return isChild && hidesThoughts ? undefined : event;
      case 'childEvent': {
        if (!children.has(event.id)) children.set(event.id, visibilityFilter(withhold, true));
        const inner = children.get(event.id)!(event.event);
        return inner && { ...event, event: inner };
      }
      case 'recovery':
        return hidesThoughts && event.kind === 'plan' ? undefined : event;
      case 'trialEnd':
        return hidesThoughts ? { ...event, feedback: null } : event;
      case 'runEnd':
        return { ...event, state: visibleState(event.state), ...(hidesTools && { pending: undefined }) };
      default:
        return event;
    }
  };

  return <Event extends RunEvent | ClientEvent>(event: Event) => {
    const { visibility = 'server', fields = [] } = RULES.get(event.type) ?? {};
    if (visibility === 'server' || withhold.includes(visibility as Topic)) return undefined;
    // Most events are these, and a literal is cheaper to make and to write as JSON.
    if (event.type === 'answerDelta' && !isChild) return { type: event.type, text: event.text } as Event;
    return visibleFields(pick(event, fields) as RunEvent) as Event | undefined;
  };
}
