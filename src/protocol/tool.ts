export interface ToolCall {
  /** Aborted when the result is no longer wanted. */
  signal: AbortSignal;
  /** The object that the run was given, or made for itself. */
  context?: unknown;
}

// Taken from a method so that a tool may declare its input as just `string`.
type ToolFunction = { call(input: string | null, call: ToolCall): unknown }['call'];

/** A function of `action_input`, which is null if the model wrote none. */
export type Tool = ToolFunction & {
  /** Wait until the step has settled, since the work cannot be taken back. */
  sideEffects?: boolean;
  /** Run only once the `confirm` guard agrees. */
  sensitive?: boolean;
};

/** A `Map` or a registry. */
export interface ToolMap extends Iterable<[string, Tool]> {
  get(name: string): Tool | undefined;
}

/** In an array, each tool goes by its `name`. */
export type Tools = Readonly<Record<string, Tool>> | ToolMap | Tool[];
