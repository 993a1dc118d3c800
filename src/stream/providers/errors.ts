import { type ErrorCode, StepstreamError, toError } from '../../common/errors.js';
import { isRecord, parseJson } from '../../core/json/values.js';
import { redactKeys } from '../../common/redact.js';

const MAX_MESSAGE_LENGTH = 2000;
const MAX_EXCERPT_LENGTH = 300;
const REQUEST_ID_HEADERS = [
  'request-id',
  'x-request-id',
  'mistral-correlation-id',
  'apim-request-id',
  'x-amzn-requestid',
];

/** How providers say that a request does not fit the model's context, in their message or their code. */
const CONTEXT_FULL = new RegExp(
  [
    'context_length_exceeded|exceed_context_size|too_many_prompt_tokens|model_max_prompt_tokens_exceeded',
    '(prompt|input|messages)( is| are)? too long',
    'exceed(s|ed)? (the |this )?(model.s )?(available |max |maximum )?context',
    'maximum (context|prompt) length|longer than the (maximum )?model',
    'input token count.{0,20} exceeds|exceeded model token limit|reduce the length of the messages',
    'range of input length should be|exceeds (the )?max(imum)?( allowed)? input length|prompt exceeds max(imum)? length',
    'greater than the context length|context.window.exceed|configured context size|prompt token count of \\d+ exceeds',
  ].join('|'),
  'i',
);
/** The codes of a transient error: an overload, a rate limit or a fault of the server's. */
const TRANSIENT =
  /overloaded|^(api|server|internal_server|timeout)_error$|^rate_limit|^(service_)?unavailable|^internal$|^resource_exhausted$|^(408|429|5\d\d)$/i;

declare module '../../common/errors.js' {
  interface StepstreamError {
    /** The provider's own code for the error, and its id for the request, where it gave them. */
    providerCode?: string;
    requestId?: string;
    /** Whether asking again may help, where the provider's `x-should-retry` or its error in a stream says. */
    shouldRetry?: boolean;
  }
}

/** Each message before it was redacted and shortened, so that a client can redact it again with its own secrets. */
const RAW_MESSAGES = new WeakMap<Error, { message: string; excerpt: string }>();

function safeMessage(message: string, excerpt: string, secrets?: string[]): string {
  const quoted = redactKeys(excerpt, secrets).trim().replace(/\s+/g, ' ');
  const cut = quoted.length > MAX_EXCERPT_LENGTH ? `${quoted.slice(0, MAX_EXCERPT_LENGTH)}…` : quoted;
  return redactKeys(message, secrets).slice(0, MAX_MESSAGE_LENGTH) + cut;
}

/** The start of `excerpt` follows the message. */
export function streamError(code: ErrorCode, message: string, excerpt = ''): StepstreamError {
  const error = new StepstreamError(code, safeMessage(message, excerpt));
  RAW_MESSAGES.set(error, { message, excerpt });
  return error;
}

export function redactSecrets(error: unknown, secrets: string[]): unknown {
  if (!(error instanceof StepstreamError)) return error;
  const { message, excerpt } = RAW_MESSAGES.get(error) ?? { message: error.message, excerpt: '' };
  const safe = safeMessage(message, excerpt, secrets);
  error.stack = error.stack?.replace(error.message, () => safe);
  error.message = safe;
  return error;
}

/** The message in any provider's error body, with the cause that a router adds to its own. */
function providerMessage(body: unknown): string | undefined {
  if (typeof body === 'string') return body;
  if (Array.isArray(body)) return providerMessage(body[0]);
  if (!isRecord(body)) return undefined;
  const { error, message, detail, metadata } = body;
  const own = providerMessage(error) ?? providerMessage(message) ?? providerMessage(detail);
  const { raw, provider_name: upstream = 'upstream' } = isRecord(metadata) ? metadata : {};
  const cause = providerMessage(typeof raw === 'string' ? (parseJson(raw) ?? raw) : raw);
  return own && cause ? `${own} (${String(upstream)}: ${cause})` : own;
}

/** The fields in which providers put an error's code. */
function codesOf(body: unknown): string[] {
  const outer: unknown = Array.isArray(body) ? body[0] : body;
  if (!isRecord(outer)) return [];
  const { code, status, type } = isRecord(outer['error']) ? outer['error'] : outer;
  return [code, status, type]
    .filter((each) => typeof each === 'string' || typeof each === 'number')
    .map(String);
}

function isContextFull(message: string, body: unknown): boolean {
  return CONTEXT_FULL.test([message, ...codesOf(body)].join(' '));
}

function withDetails(error: StepstreamError, body: unknown): StepstreamError {
  const outer: unknown = Array.isArray(body) ? body[0] : body;
  if (!isRecord(outer)) return error;
  // A number is only the HTTP status again.
  const code = codesOf(body).find((value) => !/^(\d{3}|error)$/.test(value));
  if (code) error.providerCode = code;
  if (typeof outer['request_id'] === 'string') error.requestId = outer['request_id'];
  return error;
}

export function noteRequestId(error: unknown, headers: Headers): void {
  const id = REQUEST_ID_HEADERS.map((name) => headers.get(name)).find(Boolean);
  if (id && error instanceof StepstreamError) error.requestId ??= id;
}

export function providerError(body: unknown): StepstreamError {
  const message = providerMessage(body);
  const excerpt = message === undefined ? JSON.stringify(body) : '';
  const code = isContextFull(message ?? '', body) ? 'context_full' : 'provider_error';
  const error = streamError(code, `The provider reported an error: ${message ?? ''}`, excerpt);
  const isTransient = codesOf(body).some((each) => TRANSIENT.test(each));
  if (code === 'provider_error' && (isTransient || /overloaded/i.test(message ?? '')))
    error.shouldRetry = true;
  return withDetails(error, body);
}

export function malformed(what: string): StepstreamError {
  return streamError('malformed_stream', what);
}

/** `fetch` says only "fetch failed" or "terminated"; the cause says why. */
export function connectionError(error: unknown): StepstreamError {
  if (error instanceof StepstreamError) return error;
  const { message, cause } = toError(error);
  const detail = cause instanceof Error ? ` (${cause.message || (cause as { code?: string }).code})` : '';
  return streamError('connection_failed', `The connection failed: ${message}${detail}`);
}

function readRetryAfter(headers: Headers, body: string): number | undefined {
  const header = headers.get('retry-after') ?? '';
  const hints = [
    // Azure sends 0 here beside a real wait in the other header.
    parseFloat(headers.get('retry-after-ms') ?? '') || NaN,
    /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now(),
    // Gemini puts its hint in the body.
    Number(/"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1]) * 1000,
  ];
  const hint = hints.find((ms) => !Number.isNaN(ms));
  return hint === undefined ? undefined : Math.max(0, hint);
}

/** A response with a status other than 2xx. */
export class HttpError extends StepstreamError {
  override name = 'HttpError';
  readonly status: number;
  /** Milliseconds that the server asked to wait, if it did. */
  readonly retryAfter: number | undefined;

  constructor({ status, statusText, headers }: Response, body: string) {
    const json = parseJson(body);
    const message = providerMessage(json);
    const raw = {
      message: `HTTP ${status}: ${message ?? ''}`,
      excerpt: message === undefined ? body.trim() || statusText : '',
    };
    // A limit on tokens a minute can be worded like one on the context.
    const isFull = status !== 429 && isContextFull(message ?? body, json);
    super(isFull ? 'context_full' : 'http_error', safeMessage(raw.message, raw.excerpt));
    RAW_MESSAGES.set(this, raw);
    noteRequestId(withDetails(this, json), headers);
    const advice = headers.get('x-should-retry');
    if (advice === 'true' || advice === 'false') this.shouldRetry = advice === 'true';
    this.status = status;
    this.retryAfter = readRetryAfter(headers, body);
  }
}
