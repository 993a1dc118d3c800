import type { ObservableInput } from 'rxjs';

export interface Usage {
  inputTokens: number;
  outputTokens: number;
}

/** A piece of a native tool call. The first piece of each `index` has the `name`. */
export interface ToolCallChunk {
  type: 'toolCall';
  /** Counts the calls of one reply from 0. */
  index: number;
  id?: string;
  name?: string;
  /** The next part of the arguments' JSON. */
  arguments: string;
  /** An opaque value that Gemini wants back with the call. */
  signature?: string;
}

export interface FinishChunk {
  type: 'finish';
  reason: 'stop' | 'length' | 'toolCall' | 'filtered';
  /** The provider's own word for it. */
  providerReason?: string;
  /** What the model or provider said when it declined. */
  refusal?: string;
  usage?: Usage;
}

export type ModelChunk = { type: 'text' | 'reasoning'; text: string } | ToolCallChunk | FinishChunk;

export interface NativeCall {
  id: string;
  name: string;
  arguments: string;
  signature?: string;
}

export interface Message {
  /** `system`, `user`, `assistant` or `tool`. */
  role: string;
  content: string;
  /** The call that an `assistant` message made, or that a `tool` message answers. */
  toolCall?: NativeCall;
}

/** OpenAI's function-tool format, which each client turns into its provider's. */
export interface FunctionTool {
  type: 'function';
  function: { name: string; description: string; parameters: Record<string, unknown> };
}

export interface ModelRequest {
  messages: Message[];
  stop?: string[];
  tools?: FunctionTool[];
}

/** Anything that streams a reply: one of the HTTP clients, or a function of your own. */
export type Model = (request: ModelRequest) => ObservableInput<string | ModelChunk>;
