import { invalid } from '../../common/errors.js';
import { isRecord } from '../../core/json/values.js';
import { upgradeMessage } from '../../protocol/messages.js';
import type { ImagePart, Message, NativeCall } from '../../protocol/model.js';
import type { ErrorKind, PendingAction, RunState } from '../../protocol/run.js';
import type { Call } from '../../tools/call.js';
import type { Round, RunRecord } from '../record.js';
import { emptyLog } from '../side-effects/stored-log.js';

interface OldCall extends Pick<Call, 'action' | 'input' | 'unclosed' | 'isCall'> {
  id?: string;
  native?: NativeCall;
  result?: { text: string; error?: ErrorKind; images?: ImagePart[] };
}

interface OldSnapshot extends Pick<RunRecord, 'task' | 'traceId' | 'allow' | 'state'> {
  pending: PendingAction[];
  loop: Pick<RunRecord, 'input' | 'messages'> & {
    rounds: number[];
    tallies: Record<string, number>;
    open: Omit<Round, 'calls'> & { calls: OldCall[] };
  };
}

/** A test, the shape of a list's items, or those of an object's fields. A name that ends in `?` may be missing. */
type Shape = ((value: unknown) => boolean) | [Shape] | { [field: string]: Shape };

const text = (value: unknown): boolean => typeof value === 'string';
const textOrNull = (value: unknown): boolean => value === null || text(value);
const count = (value: unknown): boolean => Number.isInteger(value) && (value as number) >= 0;
const counts = (value: unknown): boolean => isRecord(value) && Object.values(value).every(count);
const flag = (value: unknown): boolean => typeof value === 'boolean';

const ACTION = { action: text, input: textOrNull };
const NATIVE = { id: text, name: text, arguments: text, 'signature?': text };
const MESSAGE: Shape = {
  role: text,
  content: text,
  'toolCall?': NATIVE,
  'toolCalls?': [NATIVE],
  'parts?': [{ type: text }],
};
const RESULT: Shape = { text, 'error?': text, 'images?': [{ url: text }] };
const CALL = {
  ...ACTION,
  'id?': text,
  'unclosed?': flag,
  'isCall?': flag,
  'native?': NATIVE,
  'result?': RESULT,
};
const SNAPSHOT: Shape = {
  task: text,
  traceId: text,
  allow: (value) => value === null || (Array.isArray(value) && value.every(text)),
  pending: [{ ...ACTION, id: text, 'runsOnClient?': flag }],
  state: {
    iteration: count,
    step: { thought: text },
    toolHistory: [{ ...ACTION, iteration: count, observation: text, success: flag }],
    errors: counts,
    usage: { inputTokens: count, outputTokens: count },
  },
  loop: {
    input: [MESSAGE],
    messages: [MESSAGE],
    rounds: [count],
    tallies: counts,
    open: { reply: MESSAGE, calls: [CALL], 'note?': text },
  },
};

/** The path of the first value that does not have its shape. */
function findDamage(value: unknown, shape: Shape, path: string): string | undefined {
  if (typeof shape === 'function') return shape(value) ? undefined : path;
  if (Array.isArray(shape))
    return Array.isArray(value) ? value.map((item) => findDamage(item, shape[0], path)).find(Boolean) : path;
  if (!isRecord(value)) return path;
  const damaged = Object.entries(shape).map(([key, inner]) => {
    const name = key.replace('?', '');
    const isAbsent = name !== key && value[name] === undefined;
    return isAbsent ? undefined : findDamage(value[name], inner, path ? `${path}.${name}` : name);
  });
  return damaged.find(Boolean);
}

/** Whether a step in labels ends with these calls: for each, a line with its name, and one with any input. */
function endsWithCalls(step: string, calls: OldCall[]): boolean {
  const dropLine = (): string => (step = step.slice(0, Math.max(0, step.lastIndexOf('\n'))));
  for (const { input } of calls.toReversed()) {
    if (input !== null) {
      if (!step.endsWith(`: ${input}`)) return false;
      step = step.slice(0, step.length - input.length);
      dropLine();
    }
    dropLine();
  }
  return true;
}

/** The first field that disagrees with another. */
function findConflict({ pending, state, loop }: OldSnapshot): string | undefined {
  const { calls, reply } = loop.open;
  const open = calls.filter(({ result }) => !result);
  const isOpen = ({ id, action, input }: PendingAction): boolean =>
    open.some((call) => call.id === id && call.action === action && call.input === input);
  const natives = upgradeMessage(reply).toolCalls;
  const isAsSent = ({ input, native }: OldCall, index: number): boolean =>
    native?.id === natives?.[index]?.id && (!native || native.arguments === (input || native.arguments));
  const hasRun = ({ id }: OldCall): boolean => state.toolHistory.some((entry) => entry.id === id);
  if (!loop.input.length) return 'loop.input';
  if (!pending.length || !pending.every(isOpen)) return 'pending';
  const isWhole =
    calls.every(isAsSent) &&
    (natives ? natives.length === calls.length : endsWithCalls(reply.content, calls));
  return isWhole && open.every((call) => call.id && !hasRun(call)) ? undefined : 'loop.open';
}

function upgradeCall(old: OldCall, index: number, pending: PendingAction[]): Call {
  const { id = `extra_${index}`, native, result, ...facts } = old;
  const call: Call = {
    ...facts,
    id,
    written: native?.name ?? old.action,
    status: 'waiting',
    sideEffects: false,
  };
  const own = pending.filter((action) => action.id === id);
  if (!result) return own.length ? { ...call, status: 'paused', pending: own } : call;
  const { images, ...told } = result;
  const ended = { ...call, told: images ? { ...told, attachments: images } : told };
  return told.error ? { ...ended, status: 'failed', isLost: true } : { ...ended, status: 'done' };
}

function upgradeRound({ pending, state, loop: { open } }: OldSnapshot): Round {
  const calls = open.calls.map((call, index) => upgradeCall(call, index, pending));
  const reply = upgradeMessage(open.reply);
  if (reply.toolCalls) return { ...open, reply, calls };
  const toolCalls = calls.map(({ id, action, input }) => ({
    id,
    name: action,
    arguments: input ?? '',
    localId: true as const,
  }));
  const labelled: Message = { role: 'assistant', content: state.step!.thought, toolCalls, inLabels: true };
  return { ...open, reply: labelled, calls };
}

/** The snapshot of 0.1.0, which had no checksum, and which only `createAgent` wrote. */
export function fromVersion1(snapshot: Record<string, unknown>): RunRecord {
  const old = snapshot as unknown as OldSnapshot;
  const damage = findDamage(snapshot, SNAPSHOT, '') ?? findConflict(old);
  if (damage) throw invalid(`The snapshot is damaged: its ${damage} is not valid`);
  const { task, traceId, allow, loop } = old;
  const state: RunState = { ...old.state, usageByModel: { unknown: { ...old.state.usage } } };
  const tallies = Object.entries(loop.tallies);
  const mistakes = Object.fromEntries(tallies.filter(([key]) => key in state.errors));
  const streaks = Object.fromEntries(tallies.filter(([key]) => !(key in state.errors)));
  return {
    agent: 'agent',
    task,
    traceId,
    allow,
    state,
    input: loop.input.map(upgradeMessage),
    messages: loop.messages.map(upgradeMessage),
    succeeded: {},
    sideEffects: emptyLog(),
    loop: { from: 0, rounds: loop.rounds, mistakes, streaks, open: upgradeRound(old) },
  };
}
