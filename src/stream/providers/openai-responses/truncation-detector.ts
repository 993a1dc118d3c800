import { concat, defer, EMPTY, filter, type Observable } from 'rxjs';
import type { FinishChunk, ModelChunk, Usage } from '../../../protocol/model.js';
import { buildHeaders, endpoint } from '../client/address.js';
import type { Api, ClientOptions } from '../client/api.js';

const SLOTS_TIMEOUT_MS = 2000;

/** One of the places in which llama.cpp writes a reply, as its `/slots` shows it. */
interface Slot {
  n_ctx: number;
  is_processing?: boolean;
  params?: { n_predict?: number };
  next_token?: { n_decoded?: number } | { n_decoded?: number }[];
}

function reachedLimit(slot: Slot, { inputTokens, outputTokens }: Usage): boolean {
  const { n_ctx, is_processing: hasMovedOn, params, next_token } = slot;
  const mayHaveWritten = hasMovedOn === true || [next_token].flat()[0]?.n_decoded === outputTokens;
  return inputTokens + outputTokens === n_ctx || (mayHaveWritten && params?.n_predict === outputTokens);
}

/** llama.cpp calls a reply `completed` when it has reached a limit. Only its usage, set beside the limits, shows the cut. */
export class TruncationDetector {
  readonly #api: Api;
  readonly #options: ClientOptions;
  #isLlamaCpp = false;

  constructor(api: Api, options: ClientOptions) {
    this.#api = api;
    this.#options = options;
  }

  noteServer({ headers }: Response): void {
    this.#isLlamaCpp = headers.get('server') === 'llama.cpp';
  }

  mark(chunks: Observable<ModelChunk>): Observable<ModelChunk> {
    return defer(() => {
      let held: FinishChunk | undefined;
      const passes = (chunk: ModelChunk): boolean => {
        const mayHideCut = this.#isLlamaCpp || this.#options.body?.['max_output_tokens'] !== undefined;
        if (chunk.type === 'finish' && chunk.reason !== 'filtered' && mayHideCut) held = chunk;
        return !held;
      };
      return concat(
        chunks.pipe(filter(passes)),
        defer(() => (held ? this.#checked(held) : EMPTY)),
      );
    });
  }

  async #checked(finish: FinishChunk): Promise<FinishChunk> {
    return finish.usage && (await this.#isCut(finish.usage)) ? { ...finish, reason: 'length' } : finish;
  }

  async #isCut(usage: Usage): Promise<boolean> {
    const { body, model, fetch: send = fetch } = this.#options;
    const limit = body?.['max_output_tokens'];
    if (typeof limit === 'number' && usage.outputTokens >= limit) return true;
    if (!this.#isLlamaCpp) return false;
    const url = endpoint(this.#api, this.#options);
    url.pathname = url.pathname.replace(/(\/v1)?\/responses$/, '/slots');
    url.searchParams.set('model', model);
    const headers = buildHeaders(this.#api, this.#options);
    try {
      const signal = AbortSignal.timeout(SLOTS_TIMEOUT_MS);
      const slots = (await (await send(url.href, { headers, redirect: 'manual', signal })).json()) as Slot[];
      return slots.some((slot) => reachedLimit(slot, usage));
    } catch {
      // A server that was started with --no-slots does not show its limits.
      return false;
    }
  }
}
