import { createParser } from 'eventsource-parser';
import { Observable, type Subscriber } from 'rxjs';
import { type ErrorCode, StepstreamError } from '../common/errors.js';
import type { AgentEvent } from '../protocol/run.js';
import { connectionError, HttpError, streamError } from '../stream/errors.js';
import { parsePayload, tooLarge } from '../stream/framing.js';
import { pullBody, readErrorBody } from '../stream/response-body.js';

/** Room for `runEnd`, which repeats the longest answer that a parser accepts by default. */
const MAX_EVENT_LENGTH = 2 ** 26;

interface SentError {
  code?: ErrorCode;
  message: string;
}

function revive({ code, message }: SentError): Error {
  return code ? new StepstreamError(code, message) : new Error(message);
}

function deliver(data: string, subscriber: Subscriber<AgentEvent>): void {
  const payload = parsePayload(data, false) as ({ type?: unknown; error: SentError } & SentError) | null;
  if (typeof payload?.type !== 'string') throw streamError('malformed_stream', 'An event has no type');
  if (payload.type === 'done') subscriber.complete();
  else if (payload.type === 'error') subscriber.error(revive(payload));
  else
    subscriber.next(
      (payload.type === 'toolError' ? { ...payload, error: revive(payload.error) } : payload) as AgentEvent,
    );
}

async function readEvents(response: Response, subscriber: Subscriber<AgentEvent>): Promise<void> {
  const body = pullBody(response);
  subscriber.add(() => body.cancel());
  if (!response.ok) throw new HttpError(response, await readErrorBody(body));

  const utf8 = new TextDecoder();
  const parser = createParser({
    maxBufferSize: MAX_EVENT_LENGTH,
    onEvent: ({ data }) => deliver(data, subscriber),
    onError({ type }) {
      if (type === 'max-buffer-size-exceeded') throw tooLarge(MAX_EVENT_LENGTH);
      throw streamError('not_a_stream', 'Expected server-sent events, but the body is something else');
    },
  });
  while (!subscriber.closed) {
    const { value } = await body.next();
    if (!value) throw streamError('incomplete_stream', 'The stream ended before the server had finished');
    parser.feed(utf8.decode(value, { stream: true }));
  }
}

/** The events that `toSSEResponse` sent. Unsubscribing closes the connection, which stops the run. */
export function readSSE(response: Response | PromiseLike<Response>): Observable<AgentEvent> {
  return new Observable((subscriber) => {
    Promise.resolve(response)
      .then((arrived) => readEvents(arrived, subscriber))
      .catch((error: unknown) => subscriber.error(connectionError(error)));
  });
}
