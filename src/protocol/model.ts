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
}

/** It is no output: a reply that has given nothing else can still be retried. */
export interface UsageChunk {
  type: 'usage';
  /** The running total of this reply, failed attempts of a fallback included. */
  usage: Usage;
  /** The model that used what the total has grown by. */
  model?: string;
  /** The total is known to be whole, even if the reply is not read to its end. */
  final?: true;
}

/** A page that the reply cites. */
export interface SourceChunk {
  type: 'source';
  url: string;
  title?: string;
}

/** One finished call of a tool that the provider runs itself, such as its web search. */
export interface ProviderCallChunk {
  type: 'providerCall';
  id: string;
  name: string;
  /** The arguments' JSON. */
  input: string;
  result: unknown;
}

/** The provider refused the request, and took it after a change. It comes just before the reply's first output. */
export interface WarningChunk {
  type: 'warning';
  message: string;
  /** Keys of the files that had to be left out, for the `refusedFiles` of the conversation's later requests. */
  refusedFiles?: string[];
}

export interface FinishChunk {
  type: 'finish';
  /** `malformedCall`: the provider dropped a tool call that it could not parse. */
  reason: 'stop' | 'length' | 'toolCall' | 'filtered' | 'malformedCall';
  /** The provider's own word for it. */
  providerReason?: string;
  /** What the model or provider said when it declined. */
  refusal?: string;
  usage?: Usage;
}

export type ModelChunk =
  | TextChunk
  | ToolCallChunk
  | OpaquePart
  | UsageChunk
  | SourceChunk
  | ProviderCallChunk
  | WarningChunk
  | FinishChunk;

export interface NativeCall {
  id: string;
  name: string;
  arguments: string;
  signature?: string;
  /** The provider gave no id, so this one was made up. */
  localId?: true;
}

export interface ImagePart {
  type: 'image';
  /** A web or `data:` URL. */
  url: string;
  mediaType?: string;
  /** The file's name, for people. No provider is sent it. */
  name?: string;
}

export interface FilePart {
  type: 'file';
  /** A web or `data:` URL. */
  url: string;
  mediaType: string;
  name?: string;
}

export type MessagePart =
  { type: 'text'; text: string } | { type: 'call'; id: string } | ImagePart | FilePart | OpaquePart;

/** A side effect that has run, or may have. */
export interface SideEffect {
  /** The same for the same call. Older releases stored none. */
  key?: string;
  action: string;
  input: string | null;
  /** What the model was told. */
  result: string;
  isUnknown: boolean;
  /** It is from an earlier turn, and a sub-agent's call was held for it. */
  wasHeld?: true;
}

export interface Message {
  /** `system`, `user`, `assistant` or `tool`. */
  role: string;
  /** All of the text. Where it differs from the text of `parts`, it wins. */
  content: string;
  /** The call that a `tool` message answers. */
  toolCall?: NativeCall;
  /** The calls that an `assistant` message made. */
  toolCalls?: NativeCall[];
  /** The message in order, when it has images, files or opaque pieces. */
  parts?: MessagePart[];
  isError?: boolean;
  /** The call that a `tool` message answers is a side effect that may have happened. */
  resultUnknown?: true;
  /** The key of that call, if it is a side effect that started or was held. */
  callKey?: string;
  /** That call did not run, and the model was told of an earlier one like it. */
  wasHeld?: true;
  /** The side effects of the sub-agent that the call ran, with long inputs and results cut. */
  childEffects?: SideEffect[];
  /** The agent wrote this `user` message, to correct the model, so it begins no turn. */
  isFeedback?: true;
  /** Its turn was edited or regenerated. Its side effect is held in the turn that follows, which took that one's place. */
  isReplaced?: true;
  /** Its `toolCalls` were written in labels, and are shown to the model in labels again. */
  inLabels?: true;
  /** A fingerprint of the prompt and tools under which its signed pieces were made. */
  signedUnder?: string;
  /** JSON that an agent keeps with the message. No provider is sent it. */
  memo?: unknown;
}

/** OpenAI's function-tool format, which each client turns into its provider's. */
export interface FunctionTool {
  type: 'function';
  function: { name: string; description: string; parameters: Record<string, unknown> };
}

export type ToolChoice = 'auto' | 'none' | 'required' | { name: string };

export interface ModelRequest {
  messages: Message[];
  stop?: string[];
  tools?: FunctionTool[];
  /** The JSON Schema that the answer must fit. */
  output?: Record<string, unknown>;
  /** Whether the model may, must not or must call a tool, or which one it must call. Default `'auto'`. */
  toolChoice?: ToolChoice;
  /** A further request that begins as this one does is likely. Such requests share a `key`. */
  cache?: { key: string };
  /** From the `warning` chunks of earlier replies. The client that gave a key leaves that file out. */
  refusedFiles?: string[];
}

export interface ModelInfo {
  provider: string;
  model: string;
  /** The name and port of the server that is asked. */
  host?: string;
  port?: number;
  /** Gemini is asked on Vertex AI. */
  isVertex?: true;
}

/** Anything that streams a reply: one of the HTTP clients, or a function of your own. */
export interface Model {
  (request: ModelRequest): ObservableInput<string | ModelChunk>;
  about?: ModelInfo;
  /** Keeps a connection ready for the next request, until the signal is aborted. */
  keepWarm?: (signal: AbortSignal) => void;
}
