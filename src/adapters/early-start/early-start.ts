import { checkKeys } from '../../common/checks.js';
import { invalid } from '../../common/errors.js';
import { isRecord, mapValues } from '../../core/json/values.js';
import { aiSdk } from './ai-sdk.js';
import { EarlyCall, type Entry } from './early-call.js';
import type { Framework } from './framework.js';
import { langChain } from './langchain.js';
import { mastra } from './mastra.js';
import { Offer } from './offer.js';
import { openAiAgents } from './openai-agents.js';
import { type ReplyListener, tap } from './tap.js';
import { WaitingCalls } from './waiting-calls.js';

export interface EarlyStartOptions {
  /** What makes the requests. Default: the global `fetch`. */
  fetch?: typeof fetch;
  /** The context that the framework will give the tools. Without it, one that reads its context does not start early. */
  context?: unknown;
  /** Aborts the calls that the framework has not come to, and starts no more. */
  signal?: AbortSignal;
}

export interface EarlyStart<Tools> {
  /** For the framework, in place of the tools that were given. */
  tools: Tools;
  /** For the framework's provider client. */
  fetch: typeof fetch;
}

const FRAMEWORKS = [mastra, langChain, openAiAgents, aiSdk] as unknown as Framework[];
/** Of one reply. The rest wait for the framework, and whatever limit it has. */
const MAX_EARLY_CALLS = 64;

/** A copy of the same class, so that the framework's checks hold and the original can serve other requests. */
function withMethod(tool: object, method: string, value: unknown): object {
  const copy: unknown = Object.create(Object.getPrototypeOf(tool) as object | null, {
    ...Object.getOwnPropertyDescriptors(tool),
    [method]: { value, writable: true, configurable: true, enumerable: Object.hasOwn(tool, method) },
  });
  return copy as object;
}

/** Starts another framework's tools at their closing braces. Make one for each request, of tools that only read. */
export function earlyStart<Tools extends object>(
  tools: Tools,
  options: EarlyStartOptions = {},
): EarlyStart<Tools> {
  checkKeys(options, ['fetch', 'context', 'signal'], 'earlyStart');
  if (typeof tools !== 'object' || tools === null || !Object.values(tools).every(isRecord))
    throw invalid("earlyStart needs a record or an array of a framework's tools");
  const { fetch: send = fetch, context, signal } = options;
  if (typeof send !== 'function') throw invalid("earlyStart's fetch must be a function");
  if (signal !== undefined && typeof signal?.addEventListener !== 'function')
    throw invalid("earlyStart's signal must be an AbortSignal");

  /** A guarded tool is here with no entry: it only reads, so the calls after it need not wait. */
  const entries = new Map<string, Entry | undefined>();
  let waiting: WaitingCalls | undefined;

  const wrap = (tool: Record<string, unknown>, name: string): object => {
    const framework = FRAMEWORKS.find((known) => known.recognises(tool));
    const method = framework && tool[framework.method];
    if (!framework || typeof method !== 'function') return tool;
    const run = (params: unknown[]): unknown => method.apply(tool, params);
    const entry = framework.isGuarded(tool) ? undefined : { name, tool, framework, run };
    entries.set(name, entry);
    if (!entry) return tool;
    const answer = (...params: unknown[]): unknown => (waiting ? waiting.answer(entry, params) : run(params));
    return withMethod(tool, framework.method, answer);
  };

  const listenerFor = (calls: WaitingCalls, offer: Offer): ReplyListener => {
    let room = MAX_EARLY_CALLS;
    return {
      onName(name, id) {
        if (id) calls.ids.add(id);
        // A tool that was not given may change what the later ones would read.
        if (!entries.has(name)) room = 0;
        return room-- > 0;
      },
      onCall({ name, id, json }) {
        const entry = entries.get(name);
        if (!entry || !calls.isOpen || offer.leavesOut(name)) return;
        const call = new EarlyCall(entry, id, context);
        calls.add(call);
        call.start(json);
      },
      onEnd: (isWhole) => (isWhole ? calls.release() : calls.dropAll()),
    };
  };

  return {
    tools: (Array.isArray(tools)
      ? tools.map((tool: Record<string, unknown>) => wrap(tool, String(tool['name'])))
      : mapValues(tools as Record<string, unknown>, (tool, name) => wrap(tool as never, name))) as Tools,
    async fetch(...request) {
      const offer = new Offer(request[1]?.body);
      // A tool may use the same client, for an embedding say, while the reply still streams.
      if (waiting?.isBusy && offer.hasNoneOf([...entries.keys()])) return send(...request);
      // With its next request, the framework has finished with the last reply, or given up on it.
      waiting?.dropAll();
      const calls = (waiting = new WaitingCalls(signal));
      try {
        return tap(await send(...request), listenerFor(calls, offer));
      } catch (error) {
        calls.dropAll();
        throw error;
      }
    },
  };
}
