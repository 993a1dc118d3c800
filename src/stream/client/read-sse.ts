import { createParser } from 'eventsource-parser';
import { Observable, type Subscriber } from 'rxjs';
import { checkKeys } from '../../common/checks.js';
import { type ErrorCode, StepstreamError } from '../../common/errors.js';
import type { RunEvent } from '../../protocol/run.js';
import { connectionError, HttpError, streamError } from '../providers/errors.js';
import { parsePayload, tooLarge } from '../providers/framing/framing.js';
import { pullBody, readErrorBody } from '../providers/http/response-body.js';
import { withLineFeeds } from '../providers/framing/sse.js';

/** Room for `runEnd`, which repeats the longest answer that a parser accepts by default. */
const MAX_EVENT_LENGTH = 2 ** 26;

const MAX_RECONNECTIONS = 6;
const FIRST_PAUSE = 250;

/** From `chatHandler`, all but deltas have `at`: the server's time, in milliseconds since the epoch. */
export type SentEvent = RunEvent & { at?: number };

export interface ReadOptions {
  /** Opens the stream again after a break. Send the id as the `Last-Event-ID` header, if there is one. */
  reconnect?: (lastEventId: string | undefined) => Response | PromiseLike<Response>;
  /** Told each event's id, for a page that wants to go on from there after a reload. */
  onEventId?: (id: string) => void;
}

interface SentError {
  code?: ErrorCode;
  message: string;
}

function revive({ code, message }: SentError): Error {
  return code ? new StepstreamError(code, message) : new Error(message);
}

function reviveEvent(event: RunEvent): RunEvent {
  if (event.type === 'childEvent') return { ...event, event: reviveEvent(event.event) };
  return event.type === 'toolError' ? { ...event, error: revive(event.error) } : event;
}

function deliver(data: string, subscriber: Subscriber<RunEvent>): void {
  const payload = parsePayload(data, false) as ({ type?: unknown } & SentError) | null;
  if (typeof payload?.type !== 'string') throw streamError('malformed_stream', 'An event has no type');
  if (payload.type === 'done') subscriber.complete();
  else if (payload.type === 'error') subscriber.error(revive(payload));
  else subscriber.next(reviveEvent(payload as RunEvent));
}

async function readEvents(
  response: Response,
  subscriber: Subscriber<RunEvent>,
  onId: (id: string) => void,
): Promise<void> {
  const body = pullBody(response);
  subscriber.add(() => body.cancel());
  if (!response.ok) throw new HttpError(response, await readErrorBody(body));

  const utf8 = new TextDecoder();
  const parser = createParser({
    maxBufferSize: MAX_EVENT_LENGTH,
    onEvent({ data, id }) {
      if (id !== undefined) onId(id);
      deliver(data, subscriber);
    },
    onError({ type }) {
      if (type === 'max-buffer-size-exceeded') throw tooLarge(MAX_EVENT_LENGTH);
      throw streamError('not_a_stream', 'Expected server-sent events, but the body is something else');
    },
  });
  const feed = withLineFeeds((text) => parser.feed(text));
  while (!subscriber.closed) {
    const { value } = await body.next();
    if (!value) throw streamError('incomplete_stream', 'The stream ended before the server had finished');
    feed(utf8.decode(value, { stream: true }));
  }
}

function isLostConnection(error: StepstreamError): boolean {
  if (error instanceof HttpError) return error.status >= 500;
  return error.code === 'connection_failed' || error.code === 'incomplete_stream';
}

async function readConnections(
  first: Response | PromiseLike<Response>,
  { reconnect, onEventId }: ReadOptions,
  subscriber: Subscriber<RunEvent>,
): Promise<void> {
  let lastEventId: string | undefined;
  /** Since the last event. */
  let failures = 0;
  const noteId = (id: string): void => {
    [lastEventId, failures] = [id, 0];
    onEventId?.(id);
  };

  for (let isFirst = true; !subscriber.closed; isFirst = false) {
    try {
      const response = await (isFirst ? first : reconnect!(lastEventId));
      if (response.status !== 204) await readEvents(response, subscriber, noteId);
      else if (isFirst) subscriber.complete();
      else
        subscriber.error(
          streamError('incomplete_stream', 'The stream broke, and the server no longer has it'),
        );
    } catch (thrown) {
      const error = connectionError(thrown);
      if (!reconnect || !isLostConnection(error) || failures === MAX_RECONNECTIONS) throw error;
      if (failures++) await new Promise((resume) => setTimeout(resume, FIRST_PAUSE * 2 ** (failures - 2)));
    }
  }
}

/** The events that `toSSEResponse` or `chatHandler` sent. Unsubscribing closes the connection. */
export function readSSE<Event extends RunEvent = SentEvent>(
  response: Response | PromiseLike<Response>,
  options: ReadOptions = {},
): Observable<Event> {
  checkKeys(options, ['reconnect', 'onEventId'], 'readSSE');
  return new Observable<RunEvent>((subscriber) => {
    readConnections(response, options, subscriber).catch((error: unknown) => subscriber.error(error));
  }) as Observable<Event>;
}
