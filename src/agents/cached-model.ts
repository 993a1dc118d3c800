import { defer, from, tap } from 'rxjs';
import { checkCounts, checkKeys } from '../common/checks.js';
import { PARSE_OPTIONS } from '../core/options.js';
import { ReplyParser } from '../core/reply-parser.js';
import type { Model, ModelChunk } from '../protocol/model.js';
import type { ParseOptions, StepEvent } from '../protocol/step.js';
import { UNREAD_CALL } from '../protocol/step.js';
import { ZERO_USAGE } from '../protocol/usage.js';

/** A reply is stored up to where its request would stop it. Parse options say where else its reader stops. */
export interface CacheOptions extends ParseOptions {
  /** Default 500. */
  maxEntries?: number;
  /** Characters of requests and replies together. Default 16 Mi. */
  maxSize?: number;
}

type Chunk = string | ModelChunk;

function isComplete(event: StepEvent): boolean {
  if (event.type !== 'settled') return false;
  const isDamaged = event.problems.some(({ code }) => UNREAD_CALL.includes(code) || code === 'cut_short');
  return !isDamaged && (event.step.is_final || event.step.action !== null);
}

/** Replays the reply to a request that it has seen. It stores only complete steps, and drops the least recently used. */
export function cachedModel(model: Model, options: CacheOptions = {}): Model {
  checkKeys(options, ['maxEntries', 'maxSize', ...PARSE_OPTIONS], 'cachedModel');
  const { maxEntries = 500, maxSize = 2 ** 24 } = options;
  checkCounts({ maxEntries, maxSize }, 1);
  /** Replies as JSON, so that their size is plain and no subscriber can alter them. */
  const entries = new Map<string, string>();
  let size = 0;

  const remove = (key: string): void => {
    const reply = entries.get(key);
    if (entries.delete(key)) size -= key.length + reply!.length;
  };

  const store = (key: string, reply: string): void => {
    if (key.length + reply.length > maxSize) return;
    remove(key);
    entries.set(key, reply);
    size += key.length + reply.length;
    while (entries.size > maxEntries || size > maxSize) remove(entries.keys().next().value!);
  };

  const cached: Model = (request) =>
    defer(() => {
      const key = JSON.stringify(Object.entries(request).toSorted(([a], [b]) => (a < b ? -1 : 1)));
      const stored = entries.get(key);
      if (stored !== undefined) {
        store(key, stored);
        return [
          { type: 'usage', usage: ZERO_USAGE, final: true } as const,
          ...(JSON.parse(stored) as Chunk[]),
        ];
      }

      const chunks: Chunk[] = [];
      let isRecording = true;
      const parser = new ReplyParser(
        (event) => {
          if (event.type === 'settled') isRecording = false;
          if (isComplete(event)) store(key, JSON.stringify(chunks));
        },
        // Only a request that has a stop was written for labels. Any other reply is whole only at its end.
        request.stop
          ? { maxActions: Infinity, until: 'observation', ...options }
          : { maxActions: Infinity, labels: false, ...options },
      );
      const record = (chunk: Chunk): void => {
        if (
          !isRecording ||
          (typeof chunk !== 'string' && (chunk.type === 'usage' || chunk.type === 'warning'))
        )
          return;
        // A replay uses no tokens.
        chunks.push(
          typeof chunk !== 'string' && chunk.type === 'finish' ? { ...chunk, usage: undefined } : chunk,
        );
        try {
          parser.read(chunk);
        } catch {
          // The subscriber's own parser reports it. Here it only means that there is nothing to store.
          isRecording = false;
        }
      };
      return from(model(request)).pipe(tap({ next: record, complete: () => isRecording && parser.end() }));
    });
  return Object.assign(cached, model);
}
