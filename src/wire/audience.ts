import { invalid } from '../common/errors.js';
import type { RunEvent, RunState } from '../protocol/run.js';
import type { Step } from '../protocol/step.js';

export type Topic = 'thoughts' | 'tools';

type Audience = Topic | 'answer' | 'server';
type FieldOf<Event> = Event extends unknown ? keyof Event : never;
type Listing<Type> = [Audience, ...fields: FieldOf<Extract<RunEvent, { type: Type }>>[]];

/**
 * What each event gives away, and the fields that it keeps: one that is not listed stays
 * behind. `server` events hold raw replies and file paths, and never leave.
 */
const EVENTS: { [Type in RunEvent['type']]: Listing<Type> } = {
  runStart: ['answer', 'agent', 'task', 'traceId', 'resumed'],
  stepStart: ['answer', 'iteration'],
  answerDelta: ['answer', 'text'],
  answerCancelled: ['answer'],
  source: ['answer', 'url', 'title'],
  finalAnswer: ['answer', 'text'],
  settled: ['answer', 'step', 'problems', 'actions'],
  trialStart: ['answer', 'trial'],
  trialEnd: ['answer', 'trial', 'accepted', 'answer', 'feedback'],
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
  actionStart: ['tools', 'id', 'action'],
  actionInputDelta: ['tools', 'id', 'text'],
  actionReady: ['tools', 'id', 'action', 'input', 'unclosed'],
  actionCancelled: ['tools', 'id', 'action'],
  inputRepaired: ['tools', 'id', 'action', 'input', 'repaired'],
  toolStart: ['tools', 'id', 'action', 'input'],
  toolResult: ['tools', 'id', 'action', 'observation'],
  toolError: ['tools', 'id', 'action', 'error', 'resultUnknown'],
  recovery: ['tools', 'kind', 'message'],
  toolProgress: ['tools', 'id', 'action', 'data'],
  childEvent: ['server'],
  modelStart: ['server'],
  modelEnd: ['server'],
  modelReply: ['server'],
  warning: ['server'],
};

function pick<Value extends object>(value: Value, keys: readonly PropertyKey[]): Value {
  const picked: Partial<Value> = {};
  for (const key of keys as (keyof Value)[]) if (value[key] !== undefined) picked[key] = value[key];
  return picked as Value;
}

/** Gives a function that turns each event of one stream into what the client may see, if anything. */
export function audienceView(withhold: readonly Topic[] = []): (event: RunEvent) => RunEvent | undefined {
  if (!Array.isArray(withhold) || withhold.some((topic) => topic !== 'thoughts' && topic !== 'tools')) {
    throw invalid("withhold must list 'thoughts', 'tools' or both");
  }
  const hidesThoughts = withhold.includes('thoughts');
  const hidesTools = withhold.includes('tools');
  /** There, a step's answer is only a result on the way. */
  let isPlan = false;

  const viewStep = (step: Step): Step => {
    const hidesAnswer = hidesThoughts && isPlan;
    return {
      thought: hidesThoughts ? '' : step.thought,
      action: hidesTools ? null : step.action,
      action_input: hidesTools ? null : step.action_input,
      final_answer: hidesAnswer ? null : step.final_answer,
      is_final: !hidesAnswer && step.is_final,
    };
  };

  const viewState = (state: RunState): RunState => ({
    ...pick(state, ['iteration', 'errors', 'usage', 'usageIncomplete']),
    usageByModel: {},
    step: state.step && viewStep(state.step),
    toolHistory: hidesTools ? [] : state.toolHistory,
  });

  const viewFields = (event: RunEvent): RunEvent | undefined => {
    switch (event.type) {
      case 'runStart':
        isPlan = event.agent === 'plan';
        return hidesTools && 'resumed' in event ? { ...event, resumed: [] } : event;
      case 'settled': {
        const problems = event.problems.map((problem) => pick(problem, ['code', 'offset', 'message']));
        return { ...event, step: viewStep(event.step), problems, ...(hidesTools && { actions: undefined }) };
      }
      case 'recovery':
        return hidesThoughts && event.kind === 'plan' ? undefined : event;
      case 'trialEnd':
        return hidesThoughts ? { ...event, feedback: null } : event;
      case 'runEnd':
        return { ...event, state: viewState(event.state), ...(hidesTools && { pending: undefined }) };
      default:
        return event;
    }
  };

  return (event) => {
    const listing = Object.hasOwn(EVENTS, event.type) ? EVENTS[event.type] : undefined;
    // An event of the user's own is theirs to send, unless something is withheld.
    if (!listing) return withhold.length ? undefined : event;
    if (listing[0] === 'server' || withhold.includes(listing[0])) return undefined;
    return viewFields(pick(event, ['type', ...listing.slice(1)]));
  };
}
