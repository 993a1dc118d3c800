import type { Message, SideEffect } from '../../protocol/model.js';
import { callKey } from '../../tools/call-key.js';
import type { Call } from '../../tools/call.js';
import { resolveName } from '../../tools/tool-name.js';
import type { ResolvedTool, ToolTable } from '../../tools/tool-table.js';
import {
  type AgentPath,
  type EarlierEntry,
  earlierEntries,
  type LogEntry,
  type StoredLog,
} from './stored-log.js';

/** Tells the parent of a sub-agent's side effect. It resolves once the checkpoint has it. */
type Report = (effect: SideEffect) => Promise<void> | undefined;

/** What a run and all its sub-agents share. */
interface Shared {
  readonly stored: StoredLog;
  readonly earlier: EarlierEntry[];
  /** The key of each entry, by its call as written. */
  readonly keys: Map<string, string>;
  hasActed: boolean;
}

function asWritten({ action, input }: Pick<SideEffect, 'action' | 'input'>): string {
  return `${action}\n${input}`;
}

/** The key of a call that was stored without one. It is empty if the tool no longer takes that input. */
async function keyOfStored(tool: ResolvedTool, input: string | null): Promise<string> {
  try {
    const { value, repaired } = await tool.read(input, false);
    return callKey(tool.name, value, repaired ?? input);
  } catch {
    return '';
  }
}

/** One agent's view of the side effects of its whole run, those of parents and sub-agents included. */
export class SideEffectLog {
  readonly #shared: Shared;
  readonly agent: AgentPath;
  readonly report: Report;

  static open(stored: StoredLog, conversation: readonly Message[]): SideEffectLog {
    const earlier = earlierEntries(conversation);
    stored.hasUnknown ||= earlier.length > 0;
    const keys = new Map(Object.entries(stored.entries).map(([key, entry]) => [asWritten(entry), key]));
    const shared = { stored, earlier: [...earlier, ...stored.migrated], keys, hasActed: false };
    return new SideEffectLog(shared, '', () => undefined);
  }

  private constructor(shared: Shared, agent: AgentPath, report: Report) {
    this.#shared = shared;
    this.agent = agent;
    this.report = report;
  }

  forSubagent(callId: string, report: Report): SideEffectLog {
    return new SideEffectLog(this.#shared, `${this.agent}${callId}/`, report);
  }

  /** A side effect has started since the run began or was resumed. */
  get hasActed(): boolean {
    return this.#shared.hasActed;
  }

  get hasUnknown(): boolean {
    return this.#shared.stored.hasUnknown;
  }

  noteUnknown(): void {
    this.#shared.stored.hasUnknown = true;
  }

  /** Those of this agent and its sub-agents. */
  list(): LogEntry[] {
    const { migrated, entries } = this.#shared.stored;
    const unmatched = migrated.filter(({ key }) => !key || !entries[key]);
    return [...unmatched, ...Object.values(entries)].filter(({ by }) => by.startsWith(this.agent));
  }

  /** The agent starts again with a model that has seen none of them. */
  holdAll(): void {
    for (const { knownTo } of this.list()) delete knownTo[this.agent];
  }

  /** Brings into the log what is known of the call from earlier turns and older snapshots. */
  async recall(call: Call, tool: ResolvedTool, tools: ToolTable): Promise<void> {
    const { stored, earlier, keys } = this.#shared;
    // A schema may add a random id or the time, which gives the very same text another key.
    if (!tool.isAgent) call.key = keys.get(asWritten(call)) ?? call.key;
    const key = call.key!;
    let wasHeld = false;
    for (const entry of stored.entries[key] ? [] : earlier.toReversed()) {
      if (resolveName(tools, entry.action, true) !== tool.name) continue;
      entry.key ??= await keyOfStored(tool, entry.input);
      if (entry.key !== key && entry.input !== call.input) continue;
      if (entry.outcome === 'confirmed' || stored.entries[key]) return;
      if (entry.outcome === 'held') wasHeld = true;
      else {
        entry.key = key;
        if (entry.formerKey) stored.repeats[key] = stored.repeats[entry.formerKey] ?? 0;
        this.#put(call, { ...entry, hasEnded: true, knownTo: wasHeld ? { '': 0 } : entry.knownTo });
        return;
      }
    }
  }

  /** The earlier attempt, unless this agent's model knew of it when it wrote this step. */
  findUnseen({ key }: Call, step: number): LogEntry | undefined {
    const entry = this.#shared.stored.entries[key!];
    return (entry?.knownTo[this.agent] ?? Infinity) > step ? entry : undefined;
  }

  /** The model is told of the earlier attempt, and may repeat it from its next step on. */
  noteHeld({ key }: Call, step: number): void {
    this.#shared.stored.entries[key!]!.knownTo[this.agent] = step + 1;
  }

  repeatsOf({ key }: Call): number {
    return this.#shared.stored.repeats[key!] ?? 0;
  }

  /** Until it ends, its result is unknown and reads as `result`. */
  begin(call: Call, result: string): LogEntry {
    const { hasEnded } = this.#shared.stored.entries[call.key!] ?? {};
    this.#shared.hasActed = true;
    return this.#put(call, { result, isUnknown: true, by: this.agent, knownTo: {}, hasEnded });
  }

  /** Handing work to a sub-agent is no new side effect, whatever the words. What the sub-agent does may be. */
  end(call: Call, isDelegation: boolean): LogEntry {
    const { stored } = this.#shared;
    const key = call.key!;
    const isDone = call.status === 'done';
    const isNew = !stored.entries[key]?.hasEnded;
    if (isDone && isNew && !isDelegation) stored.repeats = {};
    stored.repeats[key] = this.repeatsOf(call) + 1;
    this.#shared.hasActed = true;
    const knownTo = isDone ? { [this.agent]: 0 } : {};
    return this.#put(call, {
      result: call.told!.text,
      isUnknown: !isDone,
      by: this.agent,
      knownTo,
      hasEnded: true,
    });
  }

  #put(call: Call, facts: Omit<LogEntry, 'action' | 'input'>): LogEntry {
    const { key, action, input } = call;
    const { result, isUnknown, by, knownTo, hasEnded } = facts;
    this.#shared.keys.set(asWritten(call), key!);
    return (this.#shared.stored.entries[key!] = {
      key,
      action,
      input,
      result,
      isUnknown,
      by,
      knownTo,
      hasEnded,
    });
  }
}
