import { warn } from '../../common/callbacks.js';
import { checkKeys } from '../../common/checks.js';
import { invalid } from '../../common/errors.js';
import { isRecord, parseJson } from '../../core/json/values.js';
import { CallIds } from './call-ids.js';
import { EarlyCall } from './early-call.js';
import { canStartEarly, type EarlyTool } from './early-tool.js';
import { type ReplyListener, tap } from './tap.js';

export interface EarlyStartOptions {
  /**
   * Says that an `execute` which declares one parameter needs no other. It then gets its arguments alone, early or not.
   * Without it no tool starts early, since a default value or a rest parameter can hide a use of the context.
   */
  argumentsOnly?: boolean;
  /** What makes the requests. Default: the global `fetch`. */
  fetch?: typeof fetch;
  /** Once it is aborted, no call starts early and no early result is used. */
  signal?: AbortSignal;
}

/** A tool whose `execute` takes only its arguments can then be given the call's id too. */
type WithCallId<Tool> = Tool extends { execute: (args: infer Args) => infer Result }
  ? Tool & { execute: (args: Args, options: { toolCallId?: string }) => Result }
  : Tool;

export interface EarlyStart<Tools> {
  /** For the framework, in place of the tools that were given. */
  tools: { [Name in keyof Tools]: WithCallId<Tools[Name]> };
  /** For the framework's provider client. */
  fetch: typeof fetch;
}

/** Of one reply. The rest wait for the framework, and whatever limit it has. */
const MAX_EARLY_CALLS = 64;
/** How long results are kept once a reply and its early calls have ended. After a pause, they could be out of date. */
const KEEP_MS = 1000;

const WARNINGS = {
  noEarlyTool: (names: string) =>
    `earlyStart can start none of these tools early: ${names}. Give it each as { inputSchema, execute }, where ` +
    'execute declares one parameter and needs no other, and pass { argumentsOnly: true }.',
  noCallId: (name: string) =>
    `'${name}' was called without a toolCallId, so it may have run twice, and this earlyStart starts no more ` +
    'calls. Call it as execute(args, { toolCallId }).',
};
const warned = new Set<string>();

function warnOnce(kind: keyof typeof WARNINGS, subject: string): void {
  if (!warned.has(kind)) warn(`${WARNINGS[kind](subject)} See docs/early-start.md.`);
  warned.add(kind);
}

/** Gives a test of whether a request offers the model a tool. It is undefined if the request does not say. */
function offersOf(body: unknown): (name: string) => boolean | undefined {
  let listed: string | undefined;
  return (name) => {
    if (typeof body !== 'string') return undefined;
    // Searched as JSON, since each provider nests the names in its own way.
    listed ??= JSON.stringify((parseJson(body) as { tools?: unknown } | null | undefined)?.tools) ?? '';
    return listed ? listed.includes(`"name":${JSON.stringify(name)}`) : undefined;
  };
}

/** A copy of the same class, so that the original can serve other requests. */
function withExecute(tool: object, execute: (args: unknown, options: unknown) => unknown): object {
  return Object.create(Object.getPrototypeOf(tool) as object | null, {
    ...Object.getOwnPropertyDescriptors(tool),
    execute: { value: execute, writable: true, configurable: true, enumerable: true },
  }) as object;
}

/** Starts another framework's tools at their closing braces. Give it only tools that read. */
export function earlyStart<Tools extends object>(
  tools: Tools,
  options: EarlyStartOptions = {},
): EarlyStart<Tools> {
  checkKeys(options, ['argumentsOnly', 'fetch', 'signal'], 'earlyStart');
  if (typeof tools !== 'object' || tools === null || !Object.values(tools).every(isRecord))
    throw invalid("earlyStart needs a record or an array of a framework's tools");
  const { argumentsOnly = false, fetch: send = fetch, signal } = options;
  if (typeof argumentsOnly !== 'boolean') throw invalid("earlyStart's argumentsOnly must be true or false");
  if (typeof send !== 'function') throw invalid("earlyStart's fetch must be a function");
  if (signal !== undefined && typeof signal?.addEventListener !== 'function')
    throw invalid("earlyStart's signal must be an AbortSignal");

  const entries = Object.entries(tools as Record<string, Record<string, unknown>>).map(
    ([key, tool]) => [Array.isArray(tools) ? String(tool['name']) : key, tool] as const,
  );
  const given = new Map(entries);
  const isEarly = (tool: unknown): tool is EarlyTool => argumentsOnly && canStartEarly(tool);
  if (given.size && ![...given.values()].some(isEarly)) warnOnce('noEarlyTool', [...given.keys()].join(', '));

  const ids = new CallIds();
  /** A reply or a call has passed whose ids could not be read, so a result may not find its call. */
  let hasMissedIds = false;
  const isOn = (): boolean => !hasMissedIds && !signal?.aborted;

  const wrap = (name: string, tool: object): object => {
    if (!isEarly(tool)) return tool;
    return withExecute(tool, (args, callOptions) => {
      const run = (): unknown => tool.execute(args);
      const id = isRecord(callOptions) && callOptions['toolCallId'];
      if (typeof id !== 'string') {
        hasMissedIds = true;
        warnOnce('noCallId', name);
        return run();
      }
      const call = ids.take(id);
      if (call && isOn()) return call.answer(tool, args, run);
      call?.drop();
      return run();
    });
  };

  const listenerFor = (body: unknown): ReplyListener => {
    const offers = offersOf(body);
    const calls: EarlyCall[] = [];
    let room = MAX_EARLY_CALLS;
    return {
      onName(name, id) {
        if (id) ids.see(id);
        // A tool that was not given may change what the later ones would read.
        if (!given.has(name)) room = 0;
        return room-- > 0;
      },
      onCall(written) {
        const tool = given.get(written.name);
        if (!written.id || !isOn() || !isEarly(tool) || offers(written.name) === false) return;
        const call = ids.start(written.id, () => new EarlyCall(tool, written));
        if (call) calls.push(call);
      },
      onUnreadable() {
        // A request for an embedding, say, has no calls to miss.
        hasMissedIds ||= typeof body !== 'string' || [...given.keys()].some(offers);
      },
      onEnd() {
        if (!calls.length) return;
        void Promise.all(calls.map(({ settled }) => settled)).then(() =>
          setTimeout(() => calls.forEach((call) => call.drop()), KEEP_MS).unref?.(),
        );
      },
    };
  };

  const wrapped = entries.map(([name, tool]) => [name, wrap(name, tool)] as const);
  return {
    tools: (Array.isArray(tools)
      ? wrapped.map(([, tool]) => tool)
      : Object.fromEntries(wrapped)) as EarlyStart<Tools>['tools'],
    fetch: async (...request) => tap(await send(...request), listenerFor(request[1]?.body)),
  };
}
