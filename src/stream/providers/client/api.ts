import type { Observable } from 'rxjs';
import type { JsonSchema } from '../../../core/json/schema.js';
import type {
  FunctionTool,
  Model,
  ModelChunk,
  ModelInfo,
  ModelRequest,
  ToolChoice,
} from '../../../protocol/model.js';
import type { Provider } from '../payload-decoder.js';
import type { ServerCapabilities } from './capabilities.js';
import type { HistoryRules, WireTurn } from './turns.js';

/** A `Model` whose request starts on subscription and is aborted on unsubscription. */
export interface ModelClient extends Required<Pick<Model, 'about' | 'keepWarm'>> {
  (request: ModelRequest): Observable<ModelChunk>;
}

export interface ClientOptions {
  model: string;
  apiKey?: string;
  baseUrl?: string;
  headers?: Record<string, string>;
  /** Further fields for the request's body, such as `temperature`. Tools and a system prompt add to the request's. */
  body?: Body;
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /** Default 2. */
  maxRetries?: number;
  /** Milliseconds before the first retry, doubled for each further one. Default 500. */
  retryDelay?: number;
  /** Milliseconds to wait for the first byte of the body. Default 120,000. */
  firstByteTimeout?: number;
  /** Milliseconds of silence to allow after that. Default 60,000. */
  idleTimeout?: number;
  /** The most characters in one event or line. Default 4 Mi. */
  maxEventLength?: number;
  /** Ask for the provider's prompt cache when a request has `cache`. Default true. */
  cache?: boolean;
  /** Ask for a call's arguments as they are written, where a provider would hold them back. Default true. */
  streamArguments?: boolean;
  /** Keep a connection ready while an agent's tools run. Default true, unless `fetch` is given. */
  keepWarm?: boolean;
}

export type Body = Record<string, unknown>;

/** The server and the model that a client talks to. */
export interface Target {
  url: URL;
  model: string;
  /** The user's further fields. */
  extra: Body;
  capabilities: ServerCapabilities;
}

/** A request with nothing in it that the provider would refuse. */
export interface NormalisedRequest {
  turns: WireTurn[];
  stop: string[] | undefined;
  tools: FunctionTool[] | undefined;
  output: JsonSchema | undefined;
  cacheKey: string | undefined;
}

/** How to ask one API for a streamed reply. */
export interface Api {
  provider: Provider;
  baseUrl: string;
  /** Left out if the base URL ends with it already. */
  version?: string;
  /** What follows a base URL's path, if the version is not what does. */
  afterBase?(url: URL): string | undefined;
  path(model: string): string;
  headers(apiKey: string | undefined): Record<string, string | undefined>;
  /** What a base URL tells of the server, beside its address. */
  about?(url: URL): Partial<ModelInfo>;
  maxStops: number;
  /** Many providers speak it, and none takes another's opaque data. */
  isShared?: true;
  /** The tool names that it takes. */
  names: RegExp;
  /** What is known of a server before it has refused anything. */
  capabilities?(target: Omit<Target, 'capabilities'>): Partial<ServerCapabilities>;
  history(target: Target): HistoryRules;
  /** The body, before the user's fields are merged into it. */
  body(request: NormalisedRequest, target: Target): Body;
  /** Headers that a merged body needs. A value is added to that of the user's header of the same name. */
  headersFor?(body: Body): Record<string, string>;
  /** Whether the user's fields make the model call a tool. */
  forcesCall(extra: Body): boolean;
  /** The fields that say how the tools of a merged body may be used. With no `choice`, the user's own stands. */
  toolUse(choice: ToolChoice | undefined, body: Body, target: Target): Body;
}

export const COMMON_NAMES = /^[\w-]{1,64}$/;

export function bearer(apiKey: string | undefined): Record<string, string | undefined> {
  return { authorization: apiKey && `Bearer ${apiKey}` };
}

/** Other servers that speak OpenAI's APIs may hold every token to the schema, so that the model never calls a tool. */
export function isOpenaiHost({ hostname }: URL): boolean {
  return /(^|\.)(api\.openai\.com|openai\.azure\.com)$/.test(hostname);
}

/** For both of OpenAI's APIs. */
export function forcesOpenaiCall({ tool_choice: choice = 'auto' }: Body): boolean {
  type Allowed = { mode?: string; allowed_tools?: { mode?: string } } | null;
  const mode = (choice as Allowed)?.mode ?? (choice as Allowed)?.allowed_tools?.mode ?? choice;
  return mode !== 'auto' && mode !== 'none' && mode !== null;
}
