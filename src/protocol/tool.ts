import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { Model } from './model.js';
import type { Decisions, RunEvent, Snapshot } from './run.js';

/** What a tool, a guard and a verifier are all given. */
export interface RunScope {
  /** Aborted when the result is no longer wanted. */
  signal: AbortSignal;
  /** The object that the run was given, or made for itself. */
  context?: unknown;
}

export interface ToolCall extends RunScope {
  /** The action's id, which is unique in its run. */
  id: string;
  /** The run's `traceId`. With `id`, it names this call among all, and stays the same over a pause. */
  runId: string;
  /** Gives a `toolProgress` event, and restarts the time-out. */
  progress: (data: unknown) => void;
  /** What the tool's `prepare` returned. */
  prepared?: unknown;
  /** Given to a tool that `isAgent`. */
  parent?: ParentRun;
}

/** A call in a run whose `context` has a known type. */
export interface ToolCallWith<Context> extends ToolCall {
  context: Context;
}

export interface ActionRequest extends RunScope {
  id: string;
  action: string;
  input: string | null;
  /** What the tool would receive. Not yet known to `filter`. */
  args?: unknown;
  /** In an agent: makes a model's requests the run's own, so that their usage is counted. */
  track?: (model: Model) => Model;
  /** In an agent: applies its `redact` rules, to text that the guard had a model write. */
  redact?: (text: string) => string;
}

/** Only `true` lets the action through. A string refuses it and tells the model why. */
export type Guard<Request = ActionRequest> = (
  request: Request,
) => boolean | string | Promise<boolean | string>;

/** What a sub-agent has of the run that called it. */
export interface ParentRun {
  relay: (event: RunEvent) => void;
  /** Decides on sensitive calls, where the parent would not pause for them. */
  confirm: Guard | undefined;
  scope: string | undefined;
  conversationId: string | undefined;
  /** For the sub-agent's run, so that the two keep one log. */
  sideEffectLog: object | undefined;
  /** Applies the parent's `redact` rules. */
  redactor: object | undefined;
  /** The pause to go on from. */
  resumed: { snapshot: Snapshot; decisions: Decisions } | undefined;
}

export interface PrepareCall extends RunScope {
  id: string;
  /** The arguments so far, each time that they grow. They have not been validated. */
  args: AsyncIterable<unknown>;
  /** One argument, as soon as it is whole. */
  field: (selector: string) => Promise<unknown>;
}

// Taken from a method so that a tool may declare its input as just `string`.
type Execute<Input, Call> = { call(input: Input, call: Call): unknown }['call'];

/** A function of `action_input`, which is null if the model wrote none. It has no time-out and no retry. */
export type ToolFunction<Call extends ToolCall = ToolCall> = Execute<string | null, Call> & {
  sideEffects?: boolean;
  sensitive?: boolean;
};

/** A tool that describes itself. To wrap one, write `{ ...tool, execute }`. */
export interface DefinedTool<Call extends ToolCall = ToolCall, Args = unknown, Result = unknown> {
  name: string;
  /** Tells the model what the tool is for. */
  description: string;
  /** Any Standard Schema. Without one, `execute` receives text. */
  schema?: StandardSchemaV1;
  /** The JSON Schema to show the model. Default: the one that `schema` gives. */
  parameters?: Record<string, unknown>;
  /** Sample inputs for the prompt. */
  examples?: readonly unknown[];
  /** An `async function*` reports each `yield` as progress, and its last value is the result. */
  execute: { call(args: Args, call: Call): Result }['call'];
  /** With `false` the tool starts at its own closing brace, runs beside others, and is retried. Default true. */
  sideEffects?: boolean;
  /** Run only once approved: always, or when the function says so. */
  sensitive?: boolean | { call(args: Args, call: Call): boolean | PromiseLike<boolean> }['call'];
  /** Milliseconds for each attempt, and for the checks before the first. Default 120,000, or 10,000 with no side effects. */
  timeout?: number;
  /** Default 0, or 2 with no side effects. */
  retries?: number;
  /** Milliseconds before the first retry, doubled for each further one. Default 200. */
  retryDelay?: number;
  /** Called as soon as the model has named the tool. Its work must be safe to throw away, and a failure is ignored. */
  prepare?: { call(call: PrepareCall & Pick<Call, 'context'>): unknown }['call'];
  /** What the model is told of a result. Events and the UI get the result itself. */
  toModel?: { call(result: ResultOf<Result>, call: { id: string; args: Args }): unknown }['call'];
  /** The result is the run's answer, with no further request. */
  isAnswer?: boolean;
  /** With `false`, a call to it is never guessed. */
  prefetch?: boolean;
  /** `execute` is never called: the run pauses, and is resumed with the result. */
  runsOnClient?: boolean;
  /** The tool was not known when the program was written, as an MCP server's are not. */
  dynamic?: boolean;
  /** It runs an agent, and gets `parent`. */
  isAgent?: boolean;
  /**
   * Tells two agents' tools of one name apart where they have no description. Default: `execute`, as `defineTool` got it.
   * Text names what the tool acts on, and also tells apart tools that have the same description.
   */
  origin?: object | string;
  /** It takes text and looks for JSON in it itself. Any repair comes first, so that guards see what it will. */
  readsJson?: boolean;
}

/** The value that a tool's `execute` comes to. */
export type ResultOf<Returned> =
  Awaited<Returned> extends AsyncGenerator<infer Yielded, infer Last>
    ? Yielded | Exclude<Last, void>
    : Awaited<Returned>;

export type Tool<Call extends ToolCall = ToolCall> = ToolFunction<Call> | DefinedTool<Call>;

/** A `Map` or a registry. */
export interface ToolMap<Call extends ToolCall = ToolCall> extends Iterable<[string, Tool<Call>]> {
  get(name: string): Tool<Call> | undefined;
}

/** In an array, each tool goes by its `name`. */
export type Tools<Call extends ToolCall = ToolCall> =
  Readonly<Record<string, Tool<Call>>> | ToolMap<Call> | readonly Tool<Call>[];
