import type { Observable } from 'rxjs';
import type { Model, ModelChunk, ModelRequest } from '../../protocol/model.js';
import type { Provider } from '../payload-decoder.js';

/** A `Model` whose request starts on subscription and is aborted on unsubscription. */
export interface ModelClient extends Pick<Model, 'about' | 'keepWarm'> {
  (request: ModelRequest): Observable<ModelChunk>;
}

export interface ClientOptions {
  model: string;
  apiKey?: string;
  baseUrl?: string;
  headers?: Record<string, string>;
  /** Further fields for the request's body, such as `temperature`. */
  body?: Record<string, unknown>;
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
  maxStops: number;
  /** Many providers speak it, and none takes another's opaque data. */
  isShared?: true;
  /** The tool names that it takes. */
  names: RegExp;
  /** The request's opaque parts are all this provider's own. */
  body(request: ModelRequest, options: ClientOptions): Record<string, unknown>;
}

export const COMMON_NAMES = /^[\w-]{1,64}$/;

export function bearer(apiKey: string | undefined): Record<string, string | undefined> {
  return { authorization: apiKey && `Bearer ${apiKey}` };
}
