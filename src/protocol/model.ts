import type { ObservableInput } from 'rxjs';

/** The two totals include their parts. A part that is zero or unknown is left out. */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
  cachedTokens?: number;
  cacheWriteTokens?: number;
  reasoningTokens?: number;
}

/** Something that a provider wants back in the next request, and that means nothing to any other. */
export interface OpaquePart {
  type: 'opaque';
  provider: string;
  data: unknown;
  /** The server that made it, for an API that many providers speak. */
  host?: string;
  /** It is not tied to what came before it, so it survives a change of tools or history. */
  unsigned?: true;
}

/** The opaque pieces that a reply has completed since its last such list, each with the length of the text before it. */
type OpaquePieces = { part: OpaquePart; textOffset: number }[];

export interface TextChunk {
  type: 'text' | 'reasoning';
  text: string;
  /** Talk on the way, which is no part of the answer. */
  commentary?: true;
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
  opaque?: OpaquePieces;
}

export interface FinishChunk {
  type: 'finish';
  reason: 'stop' | 'length' | 'toolCall' | 'filtered';
  /** The provider's own word for it. */
  providerReason?: string;
  /** What the model or provider said when it declined. */
  refusal?: string;
  usage?: Usage;
  opaque?: OpaquePieces;
  /** The provider dropped a tool call that it could not parse. */
  malformedCall?: true;
}

export type ModelChunk = TextChunk | ToolCallChunk | FinishChunk;

export interface NativeCall {
  id: string;
  name: string;
  arguments: string;
  signature?: string;
}

export interface ImagePart {
  type: 'image';
  /** A web or `data:` URL. */
  url: string;
  mediaType?: string;
}

export type MessagePart =
  { type: 'text'; text: string } | { type: 'call'; id: string } | ImagePart | OpaquePart;

export interface Message {
  /** `system`, `user`, `assistant` or `tool`. */
  role: string;
  /** All of the text. Where it differs from the text of `parts`, it wins. */
  content: string;
  /** The first call that an `assistant` message made, or that a `tool` message answers. */
  toolCall?: NativeCall;
  /** All the calls, when there are several. */
  toolCalls?: NativeCall[];
  /** The message in order, when it has images or opaque pieces. */
  parts?: MessagePart[];
  isError?: boolean;
  /** A fingerprint of the prompt and tools under which its signed pieces were made. */
  signedUnder?: string;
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
  /** The JSON Schema that the answer must fit. */
  output?: Record<string, unknown>;
}

/** Anything that streams a reply: one of the HTTP clients, or a function of your own. */
export type Model = (request: ModelRequest) => ObservableInput<string | ModelChunk>;
