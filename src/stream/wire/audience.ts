import { invalid } from '../../common/errors.js';
import type { RunEvent, RunState } from '../../protocol/run.js';
import type { Step } from '../../protocol/step.js';
import type { Piece } from './pieces.js';

export type Topic = 'thoughts' | 'tools';

type Audience = Topic | 'answer' | 'server';
type FieldOf<Event> = Event extends unknown ? keyof Event : never;
type Listing<Type> = [Audience, ...fields: FieldOf<Extract<RunEvent, { type: Type }>>[]];

/**
 * What each event gives away, and the fields that it keeps: one that is not listed stays
 * behind. `server` events hold raw replies and file paths, and never leave.
 */
const EVENTS: { [Type in RunEvent['type']]: Listing<Type> } = {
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

const LISTINGS = new Map(
  Object.entries(EVENTS).map(([type, [audience, ...fields]]) => [
    type,
    { audience, fields: ['type', ...fields, 'at'] },
  ]),
);

/** Gives what the client may see of an event, if anything. What it gives can be viewed again. */
export type View = <Event extends RunEvent | Piece>(event: Event) => Event | undefined;

/** The view for the events of one stream, or for those of one sub-agent in it. */
export function audienceView(withhold: readonly Topic[] = [], isChild = false): View {
  const hidesThoughts = withhold.includes('thoughts');
  const hidesTools = withhold.includes('tools');
  /** There, a step's answer is only a result on the way. */
  let isPlan = false;
  const children = new Map<string, View>();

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
        return {
          ...event,
          step: viewStep(event.step),
          problems,
          ...(hidesTools && { actions: [], lostBefore: undefined }),
        };
      }
      case 'answerDelta':
        // To the user, a sub-agent's words are a thought on the way.
        return isChild && hidesThoughts ? undefined : event;
      case 'childEvent': {
        if (!children.has(event.id)) children.set(event.id, audienceView(withhold, true));
        const inner = children.get(event.id)!(event.event);
        return inner && { ...event, event: inner };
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

  return <Event extends RunEvent | Piece>(event: Event) => {
    const { audience = 'server', fields = [] } = LISTINGS.get(event.type) ?? {};
    if (audience === 'server' || withhold.includes(audience as Topic)) return undefined;
    // Most events are these, and a literal is cheaper to make and to write as JSON.
    if (event.type === 'answerDelta' && !isChild) return { type: event.type, text: event.text } as Event;
    return viewFields(pick(event, fields) as RunEvent) as Event | undefined;
  };
}
