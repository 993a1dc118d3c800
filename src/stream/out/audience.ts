import { invalid, StepstreamError } from '../../core/errors.js';
import { redactKeys } from '../../core/redact.js';
import type { AgentEvent } from '../../core/run-events.js';
import type { Step } from '../../core/types.js';

export type Topic = 'thoughts' | 'tools';

export interface PublicError {
  code: string;
  message: string;
}

/** What each event gives away. `server` events hold raw replies and file paths, and never leave. */
const TOPICS: Record<AgentEvent['type'], Topic | 'answer' | 'server'> = {
  runStart: 'answer',
  stepStart: 'answer',
  answerDelta: 'answer',
  finalAnswer: 'answer',
  settled: 'answer',
  trialStart: 'answer',
  trialEnd: 'answer',
  runEnd: 'answer',
  reasoningDelta: 'thoughts',
  textDelta: 'thoughts',
  thoughtDelta: 'thoughts',
  planStep: 'thoughts',
  plan: 'thoughts',
  planStepStart: 'thoughts',
  planStepDelta: 'thoughts',
  planStepEnd: 'thoughts',
  planRevised: 'thoughts',
  reflectionDelta: 'thoughts',
  reflection: 'thoughts',
  actionStart: 'tools',
  actionInputDelta: 'tools',
  actionReady: 'tools',
  actionCancelled: 'tools',
  inputRepaired: 'tools',
  toolStart: 'tools',
  toolResult: 'tools',
  toolError: 'tools',
  recovery: 'tools',
  modelReply: 'server',
  warning: 'server',
};

/** The library words its own errors for anyone to read. Another's may hold anything. */
export function publicError(error: unknown): PublicError {
  if (error instanceof StepstreamError) return { code: error.code, message: redactKeys(error.message) };
  return { code: 'internal', message: 'The server could not finish the reply' };
}

/** Gives a function that turns each event of one stream into what the client may see, if anything. */
export function audienceView(withhold: readonly Topic[] = []): (event: AgentEvent) => AgentEvent | undefined {
  if (!Array.isArray(withhold) || withhold.some((topic) => topic !== 'thoughts' && topic !== 'tools')) {
    throw invalid("withhold must list 'thoughts', 'tools' or both");
  }
  const hidesThoughts = withhold.includes('thoughts');
  const hidesTools = withhold.includes('tools');
  /** There, a step's answer is only a result on the way. */
  let isPlan = false;

  const viewStep = (step: Step): Step => ({
    ...step,
    ...(hidesThoughts && { thought: '' }),
    ...(hidesThoughts && isPlan && { final_answer: null, is_final: false }),
    ...(hidesTools && { action: null, action_input: null }),
  });

  return (event) => {
    const topic = TOPICS[event.type] as string | undefined;
    if (topic === 'server' || (topic ? withhold.includes(topic) : withhold.length > 0)) return undefined;
    switch (event.type) {
      case 'runStart':
        isPlan = event.agent === 'plan';
        return event;
      case 'settled':
        return { ...event, step: viewStep(event.step) };
      case 'recovery':
        return hidesThoughts && event.kind === 'plan' ? undefined : event;
      case 'trialEnd':
        return hidesThoughts ? { ...event, feedback: null } : event;
      case 'runEnd': {
        const { step, toolHistory } = event.state;
        const state = {
          ...event.state,
          step: step && viewStep(step),
          toolHistory: hidesTools ? [] : toolHistory,
        };
        return { ...event, state };
      }
      default:
        return event;
    }
  };
}
