import { invalid } from '../common/errors.js';
import type { ParseOptions, Step, StepEvent, StepParser } from '../protocol/step.js';
import { ownOptions } from './options.js';
import { Parser } from './parser.js';
import { ProblemList } from './problems.js';

/** A parser for one step. Each event fires inside the `push` or `end` that decides it. */
export function createStepParser(onEvent: (event: StepEvent) => void, options?: ParseOptions): StepParser {
  if (typeof onEvent !== 'function') throw invalid('onEvent must be a function');
  return new Parser(onEvent, ownOptions(options), new ProblemList());
}

/** The step that a whole text holds: the same one that any stream of that text settles to. */
export function parseStep(text: string, options?: ParseOptions): Step {
  const parser = new Parser(undefined, ownOptions(options));
  parser.push(text);
  return parser.end();
}
