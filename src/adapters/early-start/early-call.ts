import { canonicalJson } from '../../core/json/canonical.js';
import { validate } from '../../core/formats/validation.js';
import { fromSdkSchema } from '../sdk-schema.js';
import type { EarlyTool } from './early-tool.js';
import type { WrittenCall } from './tap.js';

/** Whether its JSON shows all of it. A schema's transform can make an object whose fields are hidden. */
function isPlainData(value: unknown): boolean {
  if (typeof value !== 'object') return typeof value !== 'function' && typeof value !== 'symbol';
  if (value === null) return true;
  const isPlain = Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
  return isPlain && Object.values(value).every(isPlainData);
}

/** One call that runs before the framework makes it. Whatever goes wrong with it, the framework's own call runs. */
export class EarlyCall {
  /** Resolves when the tool has ended, or will not start. */
  readonly settled: Promise<void>;
  readonly #tool: EarlyTool;
  #started: { argsJson: string; result: Promise<unknown> } | undefined;
  #isDropped = false;

  constructor(tool: EarlyTool, written: WrittenCall) {
    this.#tool = tool;
    this.settled = this.#run(written).catch(() => this.drop());
  }

  drop(): void {
    this.#isDropped = true;
    this.#started = undefined;
  }

  /** Answers the framework's call of this id, once. `runItself` makes that call as the framework would. */
  answer(tool: EarlyTool, args: unknown, runItself: () => unknown): unknown {
    const started = this.#started;
    this.drop();
    // A middleware may have changed the tool or the arguments since the model wrote them.
    const isSame =
      started && tool === this.#tool && isPlainData(args) && started.argsJson === canonicalJson(args);
    return isSame ? started.result.catch(runItself) : runItself();
  }

  async #run({ name, json }: WrittenCall): Promise<void> {
    const { inputSchema } = this.#tool;
    const written: unknown = JSON.parse(json);
    const checked = inputSchema
      ? await validate(fromSdkSchema(name, inputSchema), written)
      : { value: written };
    if (this.#isDropped || checked.issues || !isPlainData(checked.value)) return;
    const argsJson = canonicalJson(checked.value);
    const returned = this.#tool.execute(checked.value);
    // A generator does no work until the framework reads it, so there is nothing to gain.
    if (Symbol.asyncIterator in Object(returned)) return;
    const result = Promise.resolve(returned);
    this.#started = { argsJson, result };
    await result;
  }
}
