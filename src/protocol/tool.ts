export interface ToolCall {
  /** The action's id, where a step may have several. */
  id?: string;
  /** Aborted when the result is no longer wanted. */
  signal: AbortSignal;
  /** The object that the run was given, or made for itself. */
  context?: unknown;
}

/** A call in a run whose `context` has a known type. */
export interface ToolCallWith<Context> extends ToolCall {
  context: Context;
}

// Taken from a method so that a tool may declare its input as just `string`.
type ToolFunction<Call> = { call(input: string | null, call: Call): unknown }['call'];

/** A function of `action_input`, which is null if the model wrote none. */
export type Tool<Call extends ToolCall = ToolCall> = ToolFunction<Call> & {
  /** Wait until the step has settled, since the work cannot be taken back. */
  sideEffects?: boolean;
  /** Run only once approved. It implies `sideEffects`, unless that is set. */
  sensitive?: boolean;
  /** For a `sensitive` tool: which calls need approval, if not all do. */
  needsApproval?: (args: unknown, call: ToolCall) => boolean | PromiseLike<boolean>;
  /** The function is never called: a run of `createAgent` pauses, and is resumed with the result. */
  runsOnClient?: boolean;
};

/** A `Map` or a registry. */
export interface ToolMap extends Iterable<[string, Tool]> {
  get(name: string): Tool | undefined;
}

/** In an array, each tool goes by its `name`. */
export type Tools = Readonly<Record<string, Tool>> | ToolMap | Tool[];
