import type { RunEvent } from '../../protocol/run.js';
import type { Call } from '../../tools/call.js';
import type { AgentOptions } from '../options.js';
import { clip } from './feedback.js';
import { wordingOf } from './prompts.js';

/** Characters of a side effect's input, and of its result, in a list of them. */
const BRIEF = 300;

/** Side effects, for a model that has not seen them. Empty if there are none. */
export function describeDeeds(deeds: Call['childDeeds'], options: AgentOptions): string {
  const brief = (text: string): string => clip(text, options, BRIEF);
  const lines = Object.values(deeds ?? {}).map(
    ({ action, input, told }) => `\n- ${action} ${brief(input ?? '')}: ${brief(told)}`,
  );
  return lines.length ? `${wordingOf(options).alreadyDone}:${lines.join('')}` : '';
}

/** Keeps what a sub-agent does, for its parent to tell if it never answers. True if the event was about that. */
export function noteChildDeed(call: Call, event: RunEvent, options: AgentOptions, path = ''): boolean {
  if (event.type === 'childEvent') return noteChildDeed(call, event.event, options, `${path}${event.id}/`);
  if (event.type === 'toolStart' && event.sideEffects) {
    const { id, action, input } = event;
    (call.childDeeds ??= {})[path + id] = { action, input, told: wordingOf(options).mayHaveHappened };
    return true;
  }
  if (event.type !== 'toolResult' && event.type !== 'toolError') return false;
  const deed = call.childDeeds?.[path + event.id];
  if (!deed) return false;
  if (event.type === 'toolResult') deed.told = clip(event.observation, options);
  else if (!event.resultUnknown) delete call.childDeeds![path + event.id];
  return true;
}
