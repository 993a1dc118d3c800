import { type ErrorCode, StepstreamError } from '../common/errors.js';
import { redactKeys } from '../common/redact.js';
import type { RunEvent, ToolRecord } from '../protocol/run.js';
import { HttpError } from '../providers/errors.js';

export interface PublicError {
  code: string;
  message: string;
}

/** Chooses what a client is told of an error: of a tool's, if `action` is given. Undefined keeps the default. */
export type ErrorMessage = (error: unknown, about: { action?: string }) => string | undefined;

/** Errors with these codes quote a provider or a model, and so perhaps a prompt, a reply or an account. */
const OWN_WORDS: Partial<Record<ErrorCode, string>> = {
  http_error: 'The provider refused the request',
  provider_error: 'The provider reported an error',
  connection_failed: 'The connection to the provider failed',
  malformed_stream: "The provider's reply could not be read",
  not_a_stream: "The provider's reply could not be read",
  filtered: 'The model or its provider declined to reply',
};
const TOOL_FAILED = 'The tool failed';
/** Errors with these codes say why a call was not run or was given up. Any other of a tool's may hold anything. */
const OF_THE_CALL: ErrorCode[] = [
  'tool_not_found',
  'invalid_input',
  'action_rejected',
  'action_held',
  'timeout',
];

/** Puts every error of one stream into the words that its client may see. */
export class PublicErrors {
  readonly #choose: ErrorMessage | undefined;
  /** By id: the words that took the place of a tool's own, or null if those stood. */
  readonly #replaced = new Map<string, string | null>();
  #latest: string | undefined;

  constructor(choose: ErrorMessage | undefined) {
    this.#choose = choose;
  }

  /** For the error that ends a stream. Any but the library's own may hold anything. */
  describe(error: unknown): PublicError {
    const isOwn = error instanceof StepstreamError;
    const fallback = isOwn ? redactKeys(error.message) : 'The server could not finish the reply';
    return { code: isOwn ? error.code : 'internal', message: this.#replacement(error, {}) ?? fallback };
  }

  /** A tool's error also shows in the recovery that follows it and in the run's history. */
  view(event: RunEvent): RunEvent {
    switch (event.type) {
      case 'stepStart':
        this.#latest = undefined;
        return event;
      case 'toolError': {
        const { error, action, id } = event;
        const isOurs = error instanceof StepstreamError && OF_THE_CALL.includes(error.code);
        const replacement = this.#replacement(error, { action }) ?? (isOurs ? undefined : TOOL_FAILED);
        this.#replaced.set(id, replacement ?? null);
        this.#latest = replacement ?? this.#latest;
        const message = replacement ?? redactKeys(error.message);
        return {
          ...event,
          error:
            error instanceof StepstreamError ? new StepstreamError(error.code, message) : new Error(message),
        };
      }
      case 'recovery':
        return this.#latest === undefined ? event : { ...event, message: this.#latest };
      case 'runEnd':
        return {
          ...event,
          state: {
            ...event.state,
            toolHistory: event.state.toolHistory.map((record) => this.#viewRecord(record)),
          },
        };
      default:
        return event;
    }
  }

  #viewRecord(record: ToolRecord): ToolRecord {
    if (record.success) return record;
    const replacement = this.#replaced.get(record.id);
    // One from before a pause was never seen here, so what it was replaced by is not known.
    return replacement === null ? record : { ...record, observation: replacement ?? TOOL_FAILED };
  }

  #replacement(error: unknown, about: { action?: string }): string | undefined {
    try {
      const chosen = this.#choose?.(error, about);
      if (typeof chosen === 'string') return chosen;
    } catch {
      // It was meant to hide something.
      return 'Something went wrong';
    }
    const words = error instanceof StepstreamError ? OWN_WORDS[error.code] : undefined;
    return error instanceof HttpError ? `${words} (HTTP ${error.status})` : words;
  }
}
