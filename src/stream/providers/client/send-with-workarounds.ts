import { catchError, Observable } from 'rxjs';
import type { ModelChunk, WarningChunk } from '../../../protocol/model.js';
import { redactSecrets, HttpError } from '../errors.js';
import type { Target } from './api.js';
import { describeAttachment } from './attachments.js';
import type { ServerCapabilities } from './capabilities.js';
import type { RequestFile } from './request-files.js';
import type { RequestTranslator, WireRequest } from './request-translator.js';
import type { ServerKnowledge } from './knowledge.js';
import { namesAFile, type Workaround, workaroundsFor } from './workarounds.js';

const MAX_ATTEMPTS = 8;

export interface Server {
  target: Target;
  knowledge: ServerKnowledge;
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
  const { target, knowledge, secrets } = server;
  const { files } = translator;
  const known = { ...target.capabilities };
  for (const { capabilities, schema } of knowledge.proven.values())
    if (!schema || schema === translator.schemaKey) Object.assign(known, capabilities);
  // These are read now, so that requests which meet one passing fault together do not confirm each other.
  const { unconfirmed } = knowledge;
  const doubts = files.length ? knowledge.doubtedFiles.values() : [];
  const doubted = doubts.length
    ? files.filter((file) => file.state !== 'asked' && doubts.includes(translator.keyOf(file)))
    : [];
  const sentBodies: string[] = [];

  const translate = (workarounds: Workaround[]): WireRequest => {
    const capabilities: ServerCapabilities = { ...known };
    for (const workaround of workarounds) Object.assign(capabilities, workaround.capabilities);
    return translator.request(
      { ...target, capabilities },
      workarounds.flatMap(({ leftOut = [] }) => leftOut),
    );
  };

  /** Gives the keys of the files that are to stay out. */
  const confirmFiles = (leftOut: RequestFile[], needsRepeat: boolean): string[] =>
    leftOut.flatMap((file) => {
      const key = translator.keyOf(file);
      if (!needsRepeat || doubted.includes(file)) return key;
      knowledge.doubtedFiles.set(key, key);
      return [];
    });

  const confirm = ({
    description,
    capabilities,
    leftOut,
    scope,
    needsRepeat = false,
  }: Workaround): WarningChunk => {
    const message = `${target.url.host} refused a request for ${target.model}, and accepted it ${description}.`;
    if (leftOut) return { type: 'warning', message, refusedFiles: confirmFiles(leftOut, needsRepeat) };
    if (scope === 'request') return { type: 'warning', message };
    if (needsRepeat && !unconfirmed.includes(description)) {
      knowledge.unconfirmed = [...knowledge.unconfirmed, description];
      return { type: 'warning', message };
    }
    const schema = scope && translator.schemaKey;
    knowledge.proven.set(`${description} ${schema}`, { capabilities, schema });
    return {
      type: 'warning',
      message: `${message} Later requests${schema ? ' with this schema' : ''} are sent that way.`,
    };
  };

  /** The server has accepted the request, which also clears the doubts on whatever it still held. */
  const learn = (workarounds: Workaround[]): WarningChunk[] => {
    knowledge.unconfirmed = [];
    for (const file of doubted) knowledge.doubtedFiles.delete(translator.keyOf(file));
    return workarounds.map(confirm);
  };

  const explain = (error: unknown): unknown => {
    redactSecrets(error, secrets);
    const asked = files.filter(({ state }) => state === 'asked');
    if (error instanceof HttpError && namesAFile(error) && asked.length)
      error.message += ` (The last message has: ${asked.map(({ part }) => describeAttachment(part)).join(', ')})`;
    return error;
  };

  const attempt = (workarounds: Workaround[], request: WireRequest): Observable<ModelChunk> => {
    sentBodies.push(request.body);
    const reply = server.post(request);
    const isTrial = workarounds.length + unconfirmed.length + doubted.length > 0;
    return (isTrial ? beforeOutput(reply, () => learn(workarounds)) : reply).pipe(
      catchError((error: unknown) => {
        const suggested =
          sentBodies.length < MAX_ATTEMPTS
            ? workaroundsFor(error, { body: request.body, files, doubted })
            : [];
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
