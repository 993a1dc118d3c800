import type { FinishChunk, ModelChunk, Usage } from '../protocol/model.js';
import type { ModelEnd, RunState } from '../protocol/run.js';
import { addUsage, ZERO_USAGE } from '../protocol/usage.js';

type Totals = Pick<RunState, 'usage' | 'usageByModel'>;

export function addModelUsage(totals: Totals, model: string, usage: Usage): void {
  // Spread, since a provider's name for its model could be `__proto__`.
  if (!Object.hasOwn(totals.usageByModel, model))
    totals.usageByModel = { ...totals.usageByModel, [model]: { ...ZERO_USAGE } };
  addUsage(totals.usageByModel[model]!, usage);
  addUsage(totals.usage, usage);
}

/** Adds one request's usage to a run's state as soon as any of it is known. */
export class UsageMeter {
  readonly #state: RunState;
  readonly #id: number;
  readonly #own: Totals = { usage: { ...ZERO_USAGE }, usageByModel: {} };
  #model: string | undefined;
  #finishReason: FinishChunk['reason'] | undefined;
  #reported: 'nothing' | 'part' | 'all' = 'nothing';
  #givesStrings = false;

  constructor(state: RunState, id: number, model: string | undefined) {
    this.#state = state;
    this.#id = id;
    this.#model = model;
  }

  note(chunk: string | ModelChunk): void {
    if (typeof chunk === 'string') this.#givesStrings = true;
    else if (chunk?.type === 'usage') {
      this.#model = chunk.model ?? this.#model;
      this.#count(chunk.usage, chunk.final);
    } else if (chunk?.type === 'finish') {
      this.#finishReason = chunk.reason;
      if (chunk.usage) this.#count(chunk.usage, true);
    }
  }

  end(error?: Error): ModelEnd {
    // A model that gives bare strings never reports usage, so nothing is missing.
    const isIncomplete = this.#reported === 'part' || (this.#reported === 'nothing' && !this.#givesStrings);
    if (isIncomplete) this.#state.usageIncomplete = true;
    return {
      type: 'modelEnd',
      id: this.#id,
      usageByModel: this.#own.usageByModel,
      ...(this.#model !== undefined && { model: this.#model }),
      ...(this.#reported !== 'nothing' && { usage: this.#own.usage }),
      ...(isIncomplete && { usageIncomplete: true }),
      ...(this.#finishReason && { finishReason: this.#finishReason }),
      ...(error && { error }),
    };
  }

  #count(total: Usage, isFinal = false): void {
    const growth = { ...ZERO_USAGE, ...total };
    addUsage(growth, this.#own.usage, -1);
    for (const totals of [this.#own, this.#state]) addModelUsage(totals, this.#model ?? 'unknown', growth);
    this.#reported = isFinal ? 'all' : 'part';
  }
}
