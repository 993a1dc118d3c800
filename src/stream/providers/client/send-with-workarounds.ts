import { catchError, Observable } from 'rxjs';
import type { ModelChunk, WarningChunk } from '../../../protocol/model.js';
import { redactSecrets, HttpError } from '../errors.js';
import type { Target } from './api.js';
import { describeAttachment } from './attachments.js';
import type { ServerCapabilities } from './capabilities.js';
import type { RequestTranslator, WireRequest } from './request-translator.js';
import { namesAFile, type Workaround, workaroundsFor } from './workarounds.js';

const MAX_ATTEMPTS = 8;

export interface Server {
  /** Its `capabilities` are the client's own, and are updated here. */
  target: Target;
  secrets: string[];
  post(request: WireRequest): Observable<ModelChunk>;
}

/** Does `action` just before the reply's first output, which is what shows that the request was accepted. */
function beforeOutput(reply: Observable<ModelChunk>, action: () => ModelChunk[]): Observable<ModelChunk> {
  let hasOutput = false;
  return new Observable((subscriber) =>
    reply.subscribe({
      next(chunk) {
        if (!hasOutput && chunk.type !== 'usage') {
          hasOutput = true;
          for (const each of action()) subscriber.next(each);
        }
        subscriber.next(chunk);
      },
      error: (error: unknown) => subscriber.error(error),
      complete: () => subscriber.complete(),
    }),
  );
}

/**
 * Sends a request. If it is refused, each workaround that the error suggests gets one retry. Nothing is remembered or
 * reported until a retry has been accepted.
 */
export function sendWithWorkarounds(translator: RequestTranslator, server: Server): Observable<ModelChunk> {
  const { target, secrets } = server;
  const known = { ...target.capabilities };
  const sentBodies: string[] = [];

  const translate = (workarounds: Workaround[]): WireRequest => {
    const capabilities: ServerCapabilities = { ...known };
    for (const workaround of workarounds) Object.assign(capabilities, workaround.capabilities);
    return translator.request(
      { ...target, capabilities },
      workarounds.flatMap(({ leftOut = [] }) => leftOut),
    );
  };

  const confirm = ({ description, capabilities, leftOut, isForOneRequest }: Workaround): WarningChunk => {
    if (!isForOneRequest) Object.assign(target.capabilities, capabilities);
    const accepted = `${target.url.host} refused a request for ${target.model}, and accepted it ${description}.`;
    return {
      type: 'warning',
      message: isForOneRequest ? accepted : `${accepted} Later requests are sent that way.`,
      ...(leftOut && { refusedFiles: leftOut.map((file) => translator.keyOf(file)) }),
    };
  };

  const explain = (error: unknown): unknown => {
    redactSecrets(error, secrets);
    const asked = translator.files.filter(({ state }) => state === 'asked');
    if (error instanceof HttpError && namesAFile(error) && asked.length)
      error.message += ` (The last message has: ${asked.map(({ part }) => describeAttachment(part)).join(', ')})`;
    return error;
  };

  const attempt = (workarounds: Workaround[], request: WireRequest): Observable<ModelChunk> => {
    sentBodies.push(request.body);
    const reply = server.post(request);
    return (workarounds.length ? beforeOutput(reply, () => workarounds.map(confirm)) : reply).pipe(
      catchError((error: unknown) => {
        const suggested = sentBodies.length < MAX_ATTEMPTS ? workaroundsFor(error, translator.files) : [];
        // One that is suggested again did not help, and must not get the credit for the next.
        const kept = workarounds.filter((tried) =>
          suggested.every(({ description }) => description !== tried.description),
        );
        for (const next of suggested) {
          const changed = translate([...kept, next]);
          if (!sentBodies.includes(changed.body) && changed.body !== translate(kept).body)
            return attempt([...kept, next], changed);
        }
        throw explain(error);
      }),
    );
  };

  return attempt([], translate([]));
}
