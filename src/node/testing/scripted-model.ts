import { concatMap, defer, finalize, from, map, type Observable, tap, timer } from 'rxjs';
import { checkKeys } from '../../common/checks.js';
import { invalid } from '../../common/errors.js';
import type { FinishChunk, ModelChunk, ModelRequest } from '../../protocol/model.js';

export interface ScriptedReply {
  /** An array gives the tokens exactly. */
  text?: string | string[];
  reasoning?: string;
  toolCalls?: { name: string; arguments: string }[];
  /** Default: `'toolCall'` if there are calls, else `'stop'`. */
  finish?: FinishChunk['reason'];
}

/** Replies in order, or a function that picks one. */
export type Script =
  readonly (string | ScriptedReply)[] | ((request: ModelRequest, index: number) => string | ScriptedReply);

export interface ScriptOptions {
  /** Default: no pauses. */
  tokensPerSecond?: number;
  /** Run on past the request's stop sequences, as some models do. */
  ignoreStop?: boolean;
}

export interface RecordedRequest extends ModelRequest {
  state: 'streaming' | 'finished' | 'aborted';
}

export interface ScriptedModel {
  (request: ModelRequest): Observable<ModelChunk>;
  readonly requests: RecordedRequest[];
}

/** Pieces of about a real token's size. */
function tokenise(text: string): string[] {
  return text.match(/ ?[A-Za-z]{1,8}| ?\d{1,3}| ?\S|\s+/gu) ?? [];
}

function cutAtStop(tokens: string[], stops: string[]): string[] | undefined {
  const text = tokens.join('');
  let room = Math.min(...stops.map((stop) => text.indexOf(stop)).filter((index) => index >= 0));
  if (room === Infinity) return undefined;
  return tokens
    .map((token) => token.slice(0, Math.max(0, (room -= token.length) + token.length)))
    .filter(Boolean);
}

function chunksOf(reply: ScriptedReply, request: ModelRequest, ignoreStop: boolean): ModelChunk[] {
  const {
    text = '',
    reasoning = '',
    toolCalls = [],
    finish = toolCalls.length ? 'toolCall' : 'stop',
  } = reply;
  const tokens = typeof text === 'string' ? tokenise(text) : text;
  const stopped = ignoreStop ? undefined : cutAtStop(tokens, request.stop ?? []);
  const chunks: ModelChunk[] = [
    ...tokenise(reasoning).map((token) => ({ type: 'reasoning', text: token }) as const),
    ...(stopped ?? tokens).map((token) => ({ type: 'text', text: token }) as const),
    ...(stopped ? [] : toolCalls).flatMap(({ name, arguments: json }, index): ModelChunk[] => [
      { type: 'toolCall', index, id: `call_${index}`, name, arguments: '' },
      ...tokenise(json).map((token) => ({ type: 'toolCall', index, arguments: token }) as const),
    ]),
  ];
  // An SDK may send a message's content as a list of parts.
  const texts = request.messages.map(({ content }) =>
    typeof content === 'string' ? content : JSON.stringify(content ?? '').slice(1, -1),
  );
  const inputTokens = texts.reduce((sum, each) => sum + tokenise(each).length, 0);
  const usage = { inputTokens, outputTokens: chunks.length };
  return [...chunks, { type: 'finish', reason: stopped ? 'stop' : finish, usage }];
}

/** A `Model` that streams given replies token by token, and records what it was asked. */
export function scriptedModel(script: Script, options: ScriptOptions = {}): ScriptedModel {
  checkKeys(options, ['tokensPerSecond', 'ignoreStop'], 'A script');
  const { tokensPerSecond = Infinity, ignoreStop = false } = options;
  if (!(tokensPerSecond > 0)) throw invalid('tokensPerSecond must be a positive number');
  const requests: RecordedRequest[] = [];

  const model = (request: ModelRequest = { messages: [] }): Observable<ModelChunk> =>
    defer(() => {
      const index = requests.length;
      const reply = typeof script === 'function' ? script(request, index) : script[index];
      if (reply === undefined) throw invalid(`The script has no reply for request ${index + 1}`);
      const record: RecordedRequest = { ...request, state: 'streaming' };
      requests.push(record);

      const chunks = from(chunksOf(typeof reply === 'string' ? { text: reply } : reply, request, ignoreStop));
      const pause = timer(1000 / tokensPerSecond);
      const paced =
        tokensPerSecond === Infinity
          ? chunks
          : chunks.pipe(concatMap((chunk) => pause.pipe(map(() => chunk))));
      return paced.pipe(
        tap(({ type }) => {
          if (type === 'finish') record.state = 'finished';
        }),
        finalize(() => {
          if (record.state === 'streaming') record.state = 'aborted';
        }),
      );
    });
  return Object.assign(model, { requests });
}
