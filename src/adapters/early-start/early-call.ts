import { toJson } from '../../core/json/values.js';
import { fromSdkSchema } from '../sdk-schema.js';
import type { Framework } from './framework.js';
import { isAsyncIterable, ReadAhead } from './read-ahead.js';
import { keyOf } from './sameness.js';
import { Scene } from './scene.js';

/** A tool that may start early. */
export interface Entry {
  name: string;
  tool: object;
  framework: Framework;
  /** Calls the tool as it was given. */
  run: (params: unknown[]) => unknown;
}

/** The framework's own call, which an early one takes the place of. */
export interface Claim {
  params: unknown[];
  signal: AbortSignal | undefined;
  /** Called when the framework has all that it will get of the early call. */
  onEnd: () => void;
}

const ignore = (): void => {};

function isPromise(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>> | undefined)?.then === 'function';
}

/** One call that runs ahead of the framework. Whatever goes wrong with it, it is dropped. */
export class EarlyCall {
  readonly entry: Entry;
  readonly scene: Scene;
  /** Stands for its arguments, once it has started. */
  key: string | undefined;
  /** A value, a `ReadAhead`, or a promise of either. */
  #outcome: unknown;

  constructor(entry: Entry, id: string | undefined, context: unknown) {
    this.entry = entry;
    this.scene = new Scene(id, context);
  }

  start(json: string): void {
    this.#start(json).catch(this.scene.drop);
  }

  /** Gives what the tool itself would: a value, a promise or a generator. */
  give({ params, signal, onEnd }: Claim): unknown {
    const { scene } = this;
    const abort = (): void => scene.abort(signal!.reason);
    const end = (): void => {
      signal?.removeEventListener('abort', abort);
      onEnd();
    };
    const runAgain = (error: unknown): unknown => {
      if (signal?.aborted) throw error;
      return this.entry.run(params);
    };
    const deliver = (value: unknown): unknown => {
      if (value instanceof ReadAhead) return this.#replay(value, runAgain, end);
      end();
      return value;
    };
    scene.join(params);
    signal?.addEventListener('abort', abort);
    if (!isPromise(this.#outcome)) return deliver(this.#outcome);
    return this.#unlessDropped(this.#outcome).then(deliver, (error: unknown) => {
      end();
      return runAgain(error);
    });
  }

  async #start(json: string): Promise<void> {
    const { name, tool, framework, run } = this.entry;
    const { scene } = this;
    const schema = framework.schemaOf(tool);
    const written: unknown = JSON.parse(json);
    const verdict = schema
      ? await fromSdkSchema(name, schema)['~standard'].validate(written)
      : { value: written };
    if (verdict.issues) return scene.drop();
    const key = keyOf(verdict.value);
    if (key === undefined) return scene.drop();

    const params = framework.paramsFor({ json, args: verdict.value }, scene);
    const start = (): void => {
      if (scene.isDropped) return;
      this.#outcome = this.#follow(run(params));
      this.key = key;
    };
    await (framework.apart ? framework.apart(start, scene, tool, params) : start());
  }

  #follow(result: unknown): unknown {
    const { scene } = this;
    if (isPromise(result)) {
      // A promised stream is a result like any other. LangChain's generators come as promises.
      const promise = Promise.resolve(result).then((value) =>
        isAsyncIterable(value) && 'next' in value ? this.#follow(value) : this.#checked(value),
      );
      promise.catch(scene.drop);
      return promise;
    }
    if (!isAsyncIterable(result)) return this.#checked(result);
    const ahead = new ReadAhead(result, (value) => this.#checked(value));
    scene.signal.addEventListener('abort', () => void (scene.isDropped && ahead.close().catch(ignore)));
    ahead.fill().catch(scene.drop);
    return ahead;
  }

  #checked(value: unknown): unknown {
    // Writing it out touches any stand-in that it holds.
    if (this.entry.framework.copiesContext) toJson(value);
    return this.scene.isDropped ? this.scene.refuse() : value;
  }

  /** Does not wait for a dropped call to end. */
  #unlessDropped<Value>(promise: PromiseLike<Value>): Promise<Value> {
    const { scene } = this;
    const { signal } = scene;
    return new Promise((resolve, reject) => {
      const leave = (): void => (scene.isDropped ? reject(signal.reason) : undefined);
      leave();
      signal.addEventListener('abort', leave);
      Promise.resolve(promise)
        .then(resolve, reject)
        .finally(() => signal.removeEventListener('abort', leave));
    });
  }

  async *#replay(ahead: ReadAhead, runAgain: (error: unknown) => unknown, end: () => void): AsyncGenerator {
    try {
      for (;;) {
        let step: IteratorResult<unknown, unknown>;
        try {
          step = await this.#unlessDropped(ahead.next());
        } catch (error) {
          this.scene.drop();
          return yield* (await runAgain(error)) as AsyncGenerator<unknown, unknown>;
        }
        if (step.done) return step.value;
        yield step.value;
      }
    } finally {
      end();
      ahead.close().catch(ignore);
    }
  }
}
