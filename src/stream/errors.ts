import { type ErrorCode, StepstreamError, toError } from '../common/errors.js';
import { parseJson } from '../common/json.js';
import { redactKeys } from '../common/redact.js';

const MAX_MESSAGE_LENGTH = 2000;

export function streamError(code: ErrorCode, message: string): StepstreamError {
  return new StepstreamError(code, tidy(message));
}

function tidy(message: string): string {
  return redactKeys(message).slice(0, MAX_MESSAGE_LENGTH);
}

/** The start of some text for a message, cut between words so that no part of a key is left unrecognised. */
export function excerpt(text: string): string {
  const start = text.length > 300 ? `${text.slice(0, 300).replace(/[\w-]+$/, '')}…` : text;
  return start.trim().replace(/\s+/g, ' ');
}

/** The message in any provider's error body. */
function providerMessage(body: unknown): string | undefined {
  if (typeof body === 'string') return body;
  if (Array.isArray(body)) return providerMessage(body[0]);
  if (typeof body !== 'object' || body === null) return undefined;
  const { error, message, detail } = body as Record<string, unknown>;
  return providerMessage(error) ?? providerMessage(message) ?? providerMessage(detail);
}

export function providerError(body: unknown): StepstreamError {
  const message = providerMessage(body) ?? excerpt(JSON.stringify(body) ?? '');
  return streamError('provider_error', `The provider reported an error: ${message}`);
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
    parseFloat(headers.get('retry-after-ms') ?? ''),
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
    const message = providerMessage(parseJson(body)) ?? (excerpt(body) || statusText);
    super('http_error', tidy(`HTTP ${status}: ${message}`));
    this.status = status;
    this.retryAfter = readRetryAfter(headers, body);
  }
}
