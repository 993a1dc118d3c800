import type { SideEffect } from '../../protocol/model.js';
import { type Call, mayHaveActed } from '../../tools/call.js';
import type { LoopState, Round, RunRecord } from '../record.js';
import type { AgentPath, LogEntry } from '../side-effects/stored-log.js';

interface OldEffect extends Pick<SideEffect, 'action' | 'input'> {
  told: string;
}

interface OldCall extends Call {
  childDeeds?: Record<string, OldEffect>;
  resultUnknown?: true;
}

/** Each agent had a log of its own, under keys that were made from a call's text. */
interface OldRecord extends Omit<RunRecord, 'sideEffects' | 'loop'> {
  deeds: Record<string, OldEffect & { isUnknown: boolean; mustHold: boolean }>;
  repeats: Record<string, number>;
  loop: LoopState & { open: Round & { calls: OldCall[] } };
}

/** What version 2 wrote, in each language, for a sub-agent's side effect that had no result. */
const NO_RESULT = [
  'It may have happened all the same. Check before you do it again.',
  '它仍可能已经生效。再次执行前请先确认。',
];

function upgradeEffect({ action, input, told }: OldEffect): SideEffect {
  return { action, input, result: told, isUnknown: NO_RESULT.includes(told) };
}

function upgradeCall({ childDeeds = {}, resultUnknown, ...call }: OldCall): Call {
  if (call.status === 'failed' && !resultUnknown) call.threw = true;
  const effects = Object.entries(childDeeds).map(([id, effect]) => [id, upgradeEffect(effect)] as const);
  return effects.length ? { ...call, childEffects: Object.fromEntries(effects) } : call;
}

/** The side effects of an agent and its sub-agents, oldest first. Those of the paused round were only on its calls. */
function entriesOf({ deeds, loop, traceId }: OldRecord, by: AgentPath): LogEntry[] {
  const run = by && traceId;
  const closed = Object.entries(deeds).map(([formerKey, { isUnknown, mustHold, ...effect }]): LogEntry => {
    return { ...upgradeEffect(effect), isUnknown, by, knownTo: mustHold ? {} : { [run]: 0 }, formerKey };
  });
  const open = loop.open.calls.map(upgradeCall).flatMap((call): LogEntry[] => {
    const { id, action, input, told, saved, childEffects = {} } = call;
    const child = `${by}${id}/`;
    if (saved) return entriesOf(saved as unknown as OldRecord, child);
    const children = Object.values(childEffects).map((effect) => ({ ...effect, by: child, knownTo: {} }));
    if (!call.sideEffects || call.startedAt === undefined || !told) return children;
    const isUnknown = mayHaveActed(call);
    return [
      ...children,
      { action, input, result: told.text, isUnknown, by, knownTo: isUnknown ? {} : { [run]: 0 } },
    ];
  });
  return [...closed, ...open];
}

export function fromVersion2(stored: object): RunRecord {
  const old = stored as OldRecord;
  const { deeds: _deeds, repeats, loop, ...record } = old;
  const migrated = entriesOf(old, '');
  const hasUnknown = migrated.some(({ isUnknown }) => isUnknown);
  return {
    ...record,
    sideEffects: { entries: {}, migrated, repeats, started: 0, hasUnknown },
    loop: { ...loop, open: { ...loop.open, calls: loop.open.calls.map(upgradeCall) } },
  };
}
