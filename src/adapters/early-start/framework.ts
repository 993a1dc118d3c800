import type { InputSchema } from '../sdk-schema.js';
import type { Scene } from './scene.js';

/** How one framework runs its tools. */
export interface Framework<Tool = object, Params extends unknown[] = unknown[]> {
  /** The tool's method that the framework calls once its own checks and callbacks are done. */
  method: string;
  recognises(tool: Tool): boolean;
  /** Something has to agree before the tool runs, or needs to see it run. */
  isGuarded(tool: Tool): boolean;
  /** The schema that arguments have passed by the time that `method` is called. */
  schemaOf(tool: Tool): InputSchema | undefined;
  /** The parameters for an early call of `method`. */
  paramsFor(call: { json: string; args: unknown }, scene: Scene<Params>): Params;
  /** Reads the parameters of the framework's own call. */
  read(params: Params): { args: unknown; id?: string; signal?: AbortSignal };
  /** Runs `start` apart from what the framework keeps in async-local storage. */
  apart?(start: () => void, scene: Scene<Params>, tool: Tool, params: Params): void | Promise<void>;
  /** The tool gets stand-ins as plain fields, so one could reach its result untouched. */
  copiesContext?: true;
}

interface Storage {
  run(store: unknown, start: () => void): void;
  exit?: unknown;
}

/** An `AsyncLocalStorage` that a framework shares between copies of itself. A browser's imitation would leak our store. */
export function sharedStorage(name: string): Storage | undefined {
  const storage = (globalThis as Record<symbol, Storage | undefined>)[Symbol.for(name)];
  return storage?.exit ? storage : undefined;
}
