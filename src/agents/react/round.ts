import { isHighSurrogate } from '../../common/chars.js';
import { StepstreamError } from '../../common/errors.js';
import { redactKeys } from '../../common/redact.js';
import type { NativeCall } from '../../protocol/model.js';
import type { ErrorKind } from '../../protocol/run.js';
import type { Step } from '../../protocol/step.js';
import type { Run } from '../run.js';
import { labelNames, REACT_WORDING } from './prompts.js';
import type { TakenStep } from './take-step.js';

/** A step that gave no answer, and what the model is told in return. */
export interface Round {
  step: Step;
  /** Text before any label. */
  text: string;
  call: NativeCall | undefined;
  feedback: string;
  error: ErrorKind | undefined;
}

function clip(text: string, run: Run): string {
  const { maxObservationLength: limit = 16_000, language = 'en' } = run.options;
  if (text.length <= limit) return text;
  const end = isHighSurrogate(text.charCodeAt(limit - 1)) ? limit - 1 : limit;
  return `${text.slice(0, end)}\n${REACT_WORDING[language].cut(text.length - end)}`;
}

/** What to say to each way a step can go. */
function respond({ problems, result }: TakenStep, run: Run): Pick<Round, 'feedback' | 'error'> {
  const wording = REACT_WORDING[run.options.language ?? 'en'];
  if (!result) {
    const label = labelNames(run.options.labels);
    const example = run.options.nativeTools ? wording.nativeSystem(label) : wording.format(label);
    return { error: 'format', feedback: `${problems.map(({ message }) => message).join(' ')}\n\n${example}` };
  }
  if (result.type === 'toolResult')
    return { error: undefined, feedback: clip(result.observation, run) || wording.empty };

  const reason = clip(redactKeys(result.error.message), run);
  switch (result.error instanceof StepstreamError && result.error.code) {
    case 'tool_not_found':
      return {
        error: 'unknownTool',
        feedback: `${reason}. ${wording.availableTools([...run.offeredTools.keys()].join(', '))}`,
      };
    case 'action_rejected':
      return { error: 'rejected', feedback: wording.rejected(reason) };
    case 'invalid_input':
      return { error: 'invalidInput', feedback: wording.failed(reason) };
    default:
      return { error: 'toolFailed', feedback: wording.failed(reason) };
  }
}

/** Works out the feedback for a step, and enters it in the run's state. */
export function closeRound(taken: TakenStep, run: Run): Round {
  const { step, text, call, result, startedAt, endedAt } = taken;
  const { feedback, error } = respond(taken, run);
  if (result) {
    const { iteration, toolHistory } = run.state;
    const { action } = result;
    toolHistory.push({
      iteration,
      action,
      input: taken.input,
      observation: feedback,
      success: !error,
      startedAt,
      endedAt,
    });
  }
  if (error) run.countError(error, feedback);
  return { step, text, call, feedback, error };
}
