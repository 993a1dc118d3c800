import { withAttachments } from '../../protocol/messages.js';
import type { Message } from '../../protocol/model.js';
import type { Call, Told } from '../../tools/call.js';
import { type AgentOptions, paragraphs } from '../options.js';
import { append, type Round } from '../record.js';
import type { Run } from '../run.js';
import { describeDeeds } from './deeds.js';
import { wordingOf } from './prompts.js';

function hasBegun({ startedAt, pending }: Call): boolean {
  return startedAt !== undefined || pending?.[0]?.runsOnClient === true;
}

/** What the model is told of a call, if the run ends now. */
function toldOf(call: Call, options: AgentOptions, isStarting = false): Told {
  const { unknownResult, mayHaveHappened, notRun } = wordingOf(options);
  if (call.told && !call.told.error) return call.told;
  if (!call.told && !hasBegun(call) && !isStarting) return { text: notRun, error: 'rejected' };
  const stopped = call.sideEffects ? `${unknownResult} ${mayHaveHappened}` : unknownResult;
  const { text = stopped, error = 'toolFailed' } = call.told ?? {};
  return { text: paragraphs(text, describeDeeds(call.childDeeds, options)), error };
}

/** A round as the record holds it: the reply, then one result for each call. `starting` is about to begin. */
export function roundMessages(
  { reply, calls, note }: Round,
  options: AgentOptions,
  starting?: Call,
): Message[] {
  const results = calls.map((call, index) => {
    const { text, error, attachments = [] } = toldOf(call, options, call === starting);
    const mayHaveRun = call.told
      ? call.resultUnknown
      : call.sideEffects && (hasBegun(call) || call === starting);
    // In labels all results share one message, and many models refuse two of the user's in a row.
    const content = note && reply.inLabels && index === calls.length - 1 ? `${text}\n${note}` : text;
    const result = {
      role: 'tool',
      content,
      toolCall: reply.toolCalls![index],
      ...(error && { isError: true }),
      ...(mayHaveRun && { resultUnknown: true as const }),
    };
    return withAttachments(result, attachments);
  });
  // Some providers refuse an empty message.
  const said = calls.length || reply.content ? reply : { ...reply, content: wordingOf(options).empty };
  return [said, ...results, ...(note && !reply.inLabels ? [{ role: 'user', content: note }] : [])];
}

/** Enters in the run's history each call that began or was refused, and is not there yet. */
export function logCalls({ state, options }: Run, calls: readonly Call[]): void {
  const { iteration, toolHistory } = state;
  const logged = toolHistory.slice(toolHistory.findLastIndex((entry) => entry.iteration < iteration) + 1);
  for (const call of calls) {
    const { id, action, input, told, endedAt = Date.now(), startedAt = endedAt } = call;
    if ((call.endedAt ?? call.startedAt) === undefined || logged.some((entry) => entry.id === id)) continue;
    const observation = toldOf(call, options).text;
    const success = told !== undefined && !told.error;
    const entry = { id, iteration, action, input, observation, success, startedAt, endedAt };
    toolHistory.push(told && !call.resultUnknown ? entry : { ...entry, resultUnknown: true });
  }
}

export function closeRound(run: Run, round: Round): void {
  const { loop, messages } = run.record;
  loop.open = undefined;
  loop.rounds.push(messages.length);
  append(run.record, roundMessages(round, run.options));
}

/** Keeps what the open round had said and done, so that the record is true and can be continued from. */
export function abandonRound(run: Run, round = run.record.loop.open): void {
  if (!round?.calls.length) return;
  logCalls(run, round.calls);
  closeRound(run, round);
}
