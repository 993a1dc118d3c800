import { invalid } from '../../common/errors.js';
import { isRecord } from '../../json/values.js';
import { isDecisionOn } from '../../protocol/decisions.js';
import { upgradeMessage } from '../../protocol/messages.js';
import type { Decisions, PendingAction, RunState, Snapshot } from '../../protocol/run.js';
import type { Tools } from '../../protocol/tool.js';
import { findTool } from '../../tools/lookup.js';
import type { LoopState, Round } from '../loop/state.js';

const FORMAT = 'stepstream-snapshot';
const VERSION = 1;

/** Stored data: docs/agents.md has the format. Change it only with a new version and a migration. */
export interface StoredRun extends Snapshot {
  format: typeof FORMAT;
  task: string;
  traceId: string;
  /** The tools that the run was limited to, or null for all. */
  allow: readonly string[] | null;
  pending: PendingAction[];
  state: RunState;
  loop: LoopState & { open: Round };
}

export function writeSnapshot(run: Omit<StoredRun, 'format' | 'version'>): Snapshot {
  return JSON.parse(JSON.stringify({ format: FORMAT, version: VERSION, ...run })) as Snapshot;
}

function isListOf(value: unknown, fits: (item: Record<string, unknown>) => boolean): boolean {
  return Array.isArray(value) && value.every((item) => isRecord(item) && fits(item));
}

function isMessage({ role, content }: Record<string, unknown>): boolean {
  return typeof role === 'string' && typeof content === 'string';
}

function isCall({ action, input }: Record<string, unknown>): boolean {
  return typeof action === 'string' && (input === null || typeof input === 'string');
}

/** The first field that is not as it was written. */
function findDamage({ task, traceId, allow, pending, state, loop }: Partial<StoredRun>): string | undefined {
  const calls = loop?.open?.calls;
  const isOpen = ({ id, action, input }: Record<string, unknown>): boolean =>
    calls!.some((call) => call.id === id && call.action === action && call.input === input && !call.result);
  const checks: Record<string, () => boolean> = {
    task: () => typeof task === 'string' && typeof traceId === 'string',
    allow: () => allow === null || Array.isArray(allow),
    state: () =>
      Number.isInteger(state?.iteration) && [state?.step, state?.errors, state?.usage].every(isRecord),
    'state.toolHistory': () => Array.isArray(state?.toolHistory),
    loop: () => Array.isArray(loop?.rounds) && isRecord(loop.tallies) && isRecord(loop.open?.reply),
    'loop.messages': () => isListOf(loop?.input, isMessage) && isListOf(loop?.messages, isMessage),
    'loop.open': () => isListOf(calls, isCall),
    pending: () => isListOf(pending, isOpen) && pending!.length > 0,
  };
  return Object.keys(checks).find((name) => !checks[name]!());
}

/** A copy of a snapshot, so that resuming leaves the caller's as it was. */
export function readSnapshot(snapshot: unknown, tools: Tools): StoredRun {
  if (!isRecord(snapshot) || snapshot['format'] !== FORMAT) {
    throw invalid(
      "That is not a snapshot. Pass the snapshot of a paused run's runEnd, parsed if it was stored as JSON.",
    );
  }
  if (snapshot['version'] !== VERSION) {
    throw invalid(
      `The snapshot has version ${String(snapshot['version'])}, and this release reads ${VERSION}. A newer one needs a newer stepstream.`,
    );
  }
  const damage = findDamage(snapshot);
  if (damage) throw invalid(`The snapshot is damaged: its ${damage} is not valid`);
  const stored = structuredClone(snapshot) as unknown as StoredRun;
  const { loop } = stored;
  loop.input = loop.input.map(upgradeMessage);
  loop.messages = loop.messages.map(upgradeMessage);
  loop.open.reply = upgradeMessage(loop.open.reply);
  const unknown = stored.pending.find(({ action }) => !findTool(tools, action));
  if (unknown) throw invalid(`The snapshot is from another agent: this one has no tool '${unknown.action}'`);
  return stored;
}

export function checkDecisions(decisions: Decisions, pending: PendingAction[]): void {
  if (!isRecord(decisions))
    throw invalid('decisions must be an object, with true, false or a reason under each id');
  const stray = Object.keys(decisions).find((id) => !pending.some((call) => call.id === id));
  if (stray !== undefined) throw invalid(`No call with the id '${stray}' awaits a decision`);
  const undecided = pending.find((call) => !isDecisionOn(call, decisions[call.id]));
  if (!undecided) return;
  const { id, runsOnClient } = undecided;
  throw invalid(
    `The call '${id}' needs a decision: ${runsOnClient ? '{ result }' : 'true'}, false or a reason`,
  );
}
