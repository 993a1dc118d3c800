import { type ErrorCode, StepstreamError } from '../../common/errors.js';
import { redactKeys } from '../../common/redact.js';
import { DepthLimit } from '../../core/json/depth.js';
import { toJson } from '../../core/json/values.js';
import type { ErrorKind, RunEvent } from '../../protocol/run.js';
import { HttpError } from '../providers/errors.js';
import { visibilityFilter, type Topic, type EventFilter } from './visibility.js';
import { type ClientError, MAX_VALUE_DEPTH, type ClientEvent, type SentError } from './client-events.js';

/** Chooses what a client is told of an error: of a tool's, if `action` is given. Undefined keeps the default. */
export type ErrorMessage = (error: unknown, about: { action?: string }) => string | undefined;

/** Errors with these codes quote a provider or a model, and so perhaps a prompt, a reply or an account. */
const SAFE_MESSAGES: Partial<Record<ErrorCode, string>> = {
  http_error: 'The provider refused the request',
  context_full: 'The conversation is too long for the model',
  provider_error: 'The provider reported an error',
  connection_failed: 'The connection to the provider failed',
  malformed_stream: "The provider's reply could not be read",
  not_a_stream: "The provider's reply could not be read",
  filtered: 'The model or its provider declined to reply',
};
export const TOOL_FAILED = 'The tool failed';
const CHECK_FAILED = 'The answer did not pass its check';
/** Errors with these codes say why a call was not run or was given up, or are the client's own words. Any other of a tool's may hold anything. */
const SAFE_CALL_ERRORS: ErrorCode[] = [
  'tool_not_found',
  'invalid_input',
  'action_rejected',
  'timeout',
  'client_tool_failed',
];

const HELD = 'Not run, as the same call has been made before';
/** What the model is told of a call that failed may quote its exception. The call's own event says more than these. */
const RECOVERIES: Partial<Record<ErrorKind, string>> = {
  unknownTool: 'The model asked for a tool that there is not',
  invalidInput: "The model's input did not suit the tool",
  rejected: 'The call was refused',
  toolFailed: TOOL_FAILED,
};

/** A copy of a tool's value that can be sent, stored and posted back. */
function plainValue(value: unknown): unknown {
  if (typeof value === 'string') return value;
  try {
    const json = toJson(value);
    return json && new DepthLimit(MAX_VALUE_DEPTH).admits(json) ? JSON.parse(json) : json;
  } catch {
    return '(a value that cannot be written as JSON)';
  }
}

export interface SanitizeOptions {
  /** What the client is not sent. With both, it gets the answer and any prose before a call. */
  withhold?: readonly Topic[];
  errorMessage?: ErrorMessage;
}

/** Turns one stream's events into what its client may see: listed fields, plain values, and safe error messages. */
export class Sanitizer {
  readonly #filter: EventFilter;
  readonly #choose: ErrorMessage | undefined;
  /** By a call's path: what the client was told of its failure. */
  readonly #failures = new Map<string, string>();
  /** By id: the tool of each call that has neither started nor ended. */
  readonly #unstarted = new Map<string, string>();

  constructor({ withhold, errorMessage }: SanitizeOptions) {
    this.#filter = visibilityFilter(withhold);
    this.#choose = errorMessage;
  }

  sanitize(event: RunEvent): ClientEvent | undefined {
    const visible = this.#filter(event);
    if (!visible) return undefined;
    this.#track(visible);
    return this.#plain(visible, '');
  }

  /** The end of a stream that has failed. A call that it leaves open may have run, so it cancels those that did not. */
  fail(error: unknown): ClientEvent[] {
    const isOwn = error instanceof StepstreamError;
    const fallback = isOwn ? redactKeys(error.message) : 'The server could not finish the reply';
    const failure: ClientError = {
      type: 'error',
      code: isOwn ? error.code : 'internal',
      message: this.#replacement(error, {}) ?? fallback,
      usage: isOwn ? error.usage : undefined,
    };
    return [
      ...[...this.#unstarted].map(([id, action]): ClientEvent => ({ type: 'actionCancelled', id, action })),
      failure,
    ];
  }

  #track(event: RunEvent): void {
    switch (event.type) {
      case 'runStart':
        // A sub-agent that paused has started, and so may have a call that the client was to run.
        for (const { id, action, approved } of event.resumed ?? [])
          if (approved !== undefined && !id.includes('/')) this.#unstarted.set(id, action);
        return;
      case 'actionStart':
        return void this.#unstarted.set(event.id, event.action);
      case 'toolStart':
      case 'toolResult':
      case 'toolError':
      case 'actionCancelled':
        this.#unstarted.delete(event.id);
    }
  }

  #plain(event: RunEvent, path: string): ClientEvent {
    switch (event.type) {
      case 'childEvent':
        return { ...event, event: this.#plain(event.event, `${path}${event.id}/`) };
      case 'toolProgress':
        return { ...event, data: plainValue(event.data) };
      case 'toolResult':
        return { ...event, result: plainValue(event.result) };
      case 'toolError': {
        const error = this.#describe(event);
        this.#failures.set(path + event.id, error.message);
        return { ...event, error };
      }
      case 'trialEnd': {
        const { error, ...trial } = event;
        return error && trial.feedback
          ? { ...trial, feedback: this.#replacement(error, {}) ?? CHECK_FAILED }
          : trial;
      }
      case 'recovery':
        return { ...event, message: RECOVERIES[event.kind] ?? event.message };
      case 'runEnd': {
        const toolHistory = event.state.toolHistory.map((call) =>
          call.success ? call : { ...call, observation: this.#failures.get(path + call.id) ?? TOOL_FAILED },
        );
        const state = { ...event.state, toolHistory };
        return event.outcome === 'answered'
          ? { ...event, state, output: plainValue(event.output) }
          : { ...event, state };
      }
      default:
        return event;
    }
  }

  #describe({ error, action }: { error: Error; action: string }): SentError {
    const code = error instanceof StepstreamError ? error.code : undefined;
    const ours = code === 'action_held' ? HELD : TOOL_FAILED;
    const fallback = code && SAFE_CALL_ERRORS.includes(code) ? redactKeys(error.message) : ours;
    return { code, message: this.#replacement(error, { action }) ?? fallback };
  }

  #replacement(error: unknown, about: { action?: string }): string | undefined {
    try {
      const chosen = this.#choose?.(error, about);
      if (typeof chosen === 'string') return chosen;
      // An async function is of no use here, but its failure must not end the process.
      Promise.resolve(chosen).catch(() => {});
    } catch {
      // It was meant to hide something.
      return 'Something went wrong';
    }
    const words = error instanceof StepstreamError ? SAFE_MESSAGES[error.code] : undefined;
    if (!(error instanceof HttpError)) return words;
    return `${error.status >= 500 ? 'The provider failed' : (words ?? SAFE_MESSAGES.http_error)} (HTTP ${error.status})`;
  }
}
