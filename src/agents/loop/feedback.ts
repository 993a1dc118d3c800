import { isHighSurrogate } from '../../common/chars.js';
import { StepstreamError } from '../../common/errors.js';
import { redactKeys } from '../../common/redact.js';
import { readsLabels } from '../../core/options.js';
import { type Problem, type ProblemCode, UNREAD_CALL } from '../../protocol/step.js';
import { type Call, isResultUnknown, type CallFeedback } from '../../tools/call.js';
import { describeParts, partsOfResult } from '../../tools/results.js';
import type { ToolTable } from '../../tools/tool-table.js';
import type { AgentOptions } from '../options.js';
import type { Round } from '../record.js';
import { labelNames, wordingOf } from './prompts.js';

/** Of the problems, those whose messages name no label. */
const WITHOUT_LABELS: ProblemCode[] = [...UNREAD_CALL, 'unclosed_reasoning'];

function clip(text: string, options: AgentOptions): string {
  const limit = options.maxObservationLength ?? 16_000;
  if (text.length <= limit) return text;
  const end = isHighSurrogate(text.charCodeAt(limit - 1)) ? limit - 1 : limit;
  return `${text.slice(0, end)}\n${wordingOf(options).cut(text.length - end)}`;
}

export function describeResult(forModel: unknown, observation: string, options: AgentOptions): CallFeedback {
  const parts = partsOfResult(forModel);
  const text = clip(parts ? describeParts(parts) : observation, options) || wordingOf(options).empty;
  return parts ? { text, attachments: parts.filter((part) => part.type !== 'text') } : { text };
}

export function describeFailure(
  call: Call,
  error: Error,
  offered: ToolTable,
  options: AgentOptions,
): CallFeedback {
  const told = describeError(error, offered, options);
  return isResultUnknown(call)
    ? { ...told, text: `${told.text}\n${wordingOf(options).mayHaveHappened}` }
    : told;
}

function describeError(error: Error, offered: ToolTable, options: AgentOptions): CallFeedback {
  const wording = wordingOf(options);
  const reason = clip(redactKeys(error.message), options);
  switch (error instanceof StepstreamError && error.code) {
    case 'tool_not_found':
      return {
        error: 'unknownTool',
        text: `${reason}. ${wording.availableTools([...offered.keys()].join(', '))}`,
      };
    case 'action_held':
      return { error: 'held', text: error.message };
    case 'action_rejected':
      return { error: 'rejected', text: wording.rejected(reason) };
    case 'invalid_input':
      return { error: 'invalidInput', text: wording.failed(reason) };
    default:
      return { error: 'toolFailed', text: wording.failed(reason) };
  }
}

function messagesOf(problems: Problem[], codes?: ProblemCode[]): string[] {
  const chosen = problems.filter(({ code }) => codes?.includes(code) ?? true);
  return [...new Set(chosen.map(({ message }) => message))];
}

/** What to say to a reply with no action and no answer. */
export function describeMalformed(problems: Problem[], options: AgentOptions): string {
  const wording = wordingOf(options);
  const label = labelNames(options.labels);
  if (problems.some(({ code }) => code === 'cut_short')) return wording.callTooLong;
  if (!readsLabels(options)) return messagesOf(problems).join(' ');
  if (!options.nativeTools) return `${messagesOf(problems).join(' ')}\n\n${wording.format(label)}`;
  const advice = options.acceptUnlabelled === false ? wording.callOrLabel(label) : wording.callOrAnswer;
  return [...messagesOf(problems, WITHOUT_LABELS), advice].join(' ');
}

/** What to say of the calls that a reply began and that never ran. */
export function describeLosses(
  problems: Problem[],
  calls: Call[],
  isNative: boolean,
): Pick<Round, 'note' | 'isMistake'> {
  // An unclosed call that stands has a result of its own.
  const isMistake =
    problems.some(({ code }) => UNREAD_CALL.includes(code)) && !calls.some(({ unclosed }) => unclosed);
  const codes: ProblemCode[] = ['cut_short'];
  if (isMistake) codes.push(...UNREAD_CALL);
  if (!isNative) codes.push('extra_action');
  const note = messagesOf(problems, codes).join(' ');
  return note ? { note, isMistake } : {};
}
