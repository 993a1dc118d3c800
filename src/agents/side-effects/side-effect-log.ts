import type { Message, SideEffect } from '../../protocol/model.js';
import { sideEffectKeys } from '../../tools/call-key.js';
import { type Call, isDoneByClient } from '../../tools/call.js';
import { resolveName } from '../../tools/tool-name.js';
import type { ResolvedTool, ToolTable } from '../../tools/tool-table.js';
import { type EarlierEntry, earlierEntries, hasRecentUnknown, isAttempt } from './earlier-turns.js';
import type { AgentPath, LogEntry, StoredLog } from './stored-log.js';
import { ToolOrigins, type ToolPath } from './tool-origins.js';

/** Tells the parent of a sub-agent's side effect. It resolves once the checkpoint has it. */
type Report = (effect: SideEffect) => Promise<void> | undefined;

/** What a run and all its sub-agents share. */
interface Shared {
  readonly stored: StoredLog;
  readonly earlier: EarlierEntry[];
  readonly origins: ToolOrigins;
  /** The keys that are in use in this run, under each of their hashes. */
  readonly keys: Map<string, string[]>;
  hasActed: boolean;
}

/** A side effect's key is its tool's path and then its hashes, as in `clerk/1a-2b~3c-4d`. */
function writeKey(path: ToolPath, hashes: string[]): string {
  return path + hashes.join('~');
}

function readKey(key: string): { path: ToolPath; hashes: string[] } {
  const end = key.lastIndexOf('/') + 1;
  return { path: key.slice(0, end), hashes: key.slice(end).split('~') };
}

function addKey({ keys }: Shared, key: string): string {
  for (const hash of readKey(key).hashes) keys.set(hash, [...(keys.get(hash) ?? []), key]);
  return key;
}

/** The key of a call that was stored without one. It is empty if the tool no longer takes that input. */
async function keyOfStored(tool: ResolvedTool, input: string | null): Promise<string> {
  try {
    const { value, repaired } = await tool.read(input, false);
    return writeKey('', sideEffectKeys(tool.name, tool, value, repaired ?? input));
  } catch {
    return '';
  }
}

/** One run's view of the side effects that it shares with its parents and sub-agents. */
export class SideEffectLog {
  readonly #shared: Shared;
  readonly #agent: AgentPath;
  readonly #toolPath: ToolPath;
  /** Its name in `knownTo`. */
  readonly #run: string;
  readonly report: Report;

  static open(stored: StoredLog, conversation: readonly Message[], tools: () => ToolTable): SideEffectLog {
    stored.hasUnknown ||= hasRecentUnknown(conversation);
    const earlier = [...earlierEntries(conversation), ...stored.migrated];
    const shared = { stored, earlier, origins: new ToolOrigins(tools), keys: new Map(), hasActed: false };
    for (const key of Object.keys(stored.entries)) addKey(shared, key);
    return new SideEffectLog(shared, '', '', () => undefined);
  }

  private constructor(shared: Shared, agent: AgentPath, toolPath: ToolPath, report: Report, run = '') {
    this.#shared = shared;
    this.#agent = agent;
    this.#toolPath = toolPath;
    this.#run = run;
    this.report = report;
  }

  forSubagent({ id, action }: Call, report: Report): SideEffectLog {
    return new SideEffectLog(this.#shared, `${this.#agent}${id}/`, `${this.#toolPath}${action}/`, report);
  }

  /** One call may run its sub-agent several times, and no run knows what another has done. */
  forRun(traceId: string): SideEffectLog {
    return new SideEffectLog(this.#shared, this.#agent, this.#toolPath, this.report, traceId);
  }

  /** The key of a side effect. If the run has met the same call, it is the key that it had then. */
  keyOf({ action, input, repaired }: Call, tool: ResolvedTool, args: unknown): string {
    const { origins, keys } = this.#shared;
    // A task that is handed down from agent to agent is no repeat, so each agent has keys of its own for its sub-agents.
    const hashes = sideEffectKeys(
      tool.isAgent ? this.#agent + action : action,
      tool,
      args,
      repaired ?? input,
    );
    const key = writeKey(this.#toolPath, hashes);
    origins.noteCall(this.#toolPath, action, tool);
    const known = hashes.flatMap((hash) => keys.get(hash) ?? []);
    return known.find((other) => this.#isSame(action, key, other)) ?? addKey(this.#shared, key);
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
    return [...unmatched, ...Object.values(entries)].filter(({ by }) => by.startsWith(this.#agent));
  }

  /** The agent goes on with a model that has seen none of them. */
  holdAll(): void {
    const { migrated, entries } = this.#shared.stored;
    for (const { knownTo } of [...migrated, ...Object.values(entries)]) delete knownTo[this.#run];
  }

  /** Brings into the log what is known of the call from earlier turns and older snapshots. */
  async recall(call: Call, tool: ResolvedTool, tools: ToolTable): Promise<void> {
    const { stored, earlier } = this.#shared;
    const key = call.key!;
    let wasWarned = false;
    for (const entry of stored.entries[key] ? [] : earlier.toReversed()) {
      if (resolveName(tools, entry.action, true) !== tool.name) continue;
      entry.key ??= await keyOfStored(tool, entry.input);
      if (!this.#isSame(tool.name, key, entry.key)) continue;
      if (entry.outcome === 'settled' || stored.entries[key]) return;
      if (entry.outcome === 'warned') wasWarned = true;
      else {
        entry.key = key;
        if (entry.formerKey) stored.repeats[key] = stored.repeats[entry.formerKey] ?? 0;
        // A sub-agent may answer afresh, since its own calls are held.
        const isKnown = wasWarned || (entry.outcome === 'replaced' && tool.isAgent);
        const knownTo = isKnown ? { '': 0 } : entry.knownTo;
        const isEarlier = !stored.migrated.includes(entry);
        const startedThen = entry === earlier.findLast(isAttempt) || tool.isAgent ? 0 : -1;
        this.#put(call, { ...entry, hasEnded: true, knownTo, isEarlier, startedThen });
        return;
      }
    }
  }

  /** The earlier attempt, unless this run's model had been told of it, and still saw that, when it wrote this step. */
  findUnseen({ key }: Call, step: number, hiddenKeys: () => string[]): LogEntry | undefined {
    const entry = this.#shared.stored.entries[key!];
    const wasTold = (entry?.knownTo[this.#run] ?? Infinity) <= step;
    return wasTold && !hiddenKeys().includes(key!) ? undefined : entry;
  }

  /** Other side effects have started since, so its result may no longer be true. */
  isStale({ startedThen = 0 }: LogEntry): boolean {
    return startedThen < this.#shared.stored.started;
  }

  /** The model is told of the earlier attempt, and may repeat it from its next step on. */
  noteHeld({ key }: Call, step: number): void {
    const entry = this.#shared.stored.entries[key!]!;
    entry.knownTo[this.#run] = step + 1;
    // Each turn has new sub-agents, which would all be held.
    if (entry.isEarlier) void this.report({ ...entry, wasHeld: true });
  }

  repeatsOf({ key }: Call): number {
    return this.#shared.stored.repeats[key!] ?? 0;
  }

  /** Until it ends, its result is unknown and reads as `result`. */
  begin(call: Call, isDelegation: boolean, result: string): LogEntry {
    const { stored } = this.#shared;
    const { hasEnded } = stored.entries[call.key!] ?? {};
    if (!isDelegation) stored.started++;
    this.#shared.hasActed = true;
    return this.#put(call, { result, isUnknown: true, by: this.#agent, knownTo: {}, hasEnded });
  }

  /** Handing work to a sub-agent is no new side effect, whatever the words. What the sub-agent does may be. */
  end(call: Call, isDelegation: boolean): LogEntry {
    const { stored } = this.#shared;
    const key = call.key!;
    const isDone = call.status === 'done';
    const isNew = !stored.entries[key]?.hasEnded;
    if (isDone && isNew && !isDelegation) stored.repeats = {};
    stored.repeats[key] = this.repeatsOf(call) + 1;
    // A client's tool has no `begin`.
    if (isDoneByClient(call)) stored.started++;
    this.#shared.hasActed = true;
    const knownTo = isDone ? { [this.#run]: 0 } : {};
    return this.#put(call, {
      result: call.told!.text,
      isUnknown: !isDone,
      by: this.#agent,
      knownTo,
      hasEnded: true,
    });
  }

  #isSame(name: string, key: string, other: string): boolean {
    const [a, b] = [readKey(key), readKey(other)];
    return (
      a.hashes.some((hash) => b.hashes.includes(hash)) && this.#shared.origins.isOneTool(name, a.path, b.path)
    );
  }

  #put(call: Call, facts: Omit<LogEntry, 'action' | 'input'>): LogEntry {
    const { key, action, input } = call;
    const { stored } = this.#shared;
    const { result, isUnknown, by, knownTo, hasEnded, isEarlier, startedThen = stored.started } = facts;
    return (stored.entries[key!] = {
      key,
      action,
      input,
      result,
      isUnknown,
      by,
      knownTo,
      hasEnded,
      isEarlier,
      startedThen,
    });
  }
}
