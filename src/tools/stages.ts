import { invalidInput, type StepstreamError } from '../common/errors.js';
import type { StepEvent } from '../protocol/step.js';
import type { Tool, ToolCall } from '../protocol/tool.js';

const STAGES = Symbol.for('stepstream.stages');

export interface Arguments<Value = unknown> {
  value: Value;
  /** The JSON that a sloppy input was read as. */
  repaired?: string;
}

/** What a defined tool does before it runs, laid open so that guards can see its arguments. */
export interface Stages {
  timeout: number;
  prepare: ((call: ToolCall) => unknown) | undefined;
  parse: (input: string | null, isCall?: boolean) => Promise<Arguments>;
}

export function stagesOf(tool: Tool): Stages | undefined {
  return (tool as { [STAGES]?: Stages })[STAGES];
}

/** The stages are an ordinary property, so `Object.assign(wrapper, tool)` takes them along with the rest. */
export function withStages<Fields extends object>(
  call: Tool,
  name: string,
  fields: Fields,
  stages: Stages,
): Tool & Fields {
  Object.defineProperties(call, {
    name: { value: name },
    bind: {
      value: (...args: [unknown]) =>
        withStages(Function.prototype.bind.apply(call, args) as Tool, name, Object.assign({}, call), stages),
    },
  });
  return Object.assign(call, fields, { [STAGES]: stages });
}

/**
 * Lets a defined tool through for one call, and gives its arguments. It goes by the call's signal, so a tool that is
 * reached through a wrapper of any kind is held to the same rules as one that is called directly.
 */
export type Gate = (tool: Tool, input: string | null) => Arguments | Promise<Arguments>;

export const GATES = new WeakMap<AbortSignal, Gate>();

/** What the parser knows of an input beyond its text. */
export type InputFacts = Pick<Extract<StepEvent, { type: 'actionReady' }>, 'unclosed' | 'isCall'>;

export function unclosedInput(): StepstreamError {
  return invalidInput('The input is never closed. Write it again in full.');
}
