import type { Calls } from './calls.js';
import type { Reading } from './wants.js';

/** One way for a call, or a list of calls, to begin. */
export interface Opener {
  /** As much as it takes to tell the call from prose and from other dialects. */
  marker: RegExp;
  /** It is also ordinary text, so it does not count within a word, a code span or a JSON value. */
  isUnmarked?: boolean;
  atStartOnly?: boolean;
  /** Reads from the marker's end. Throwing `MALFORMED`, as the wants do, gives the call up. */
  read(calls: Calls, marker: RegExpExecArray): Reading;
}

/** All that is particular to one family of models. */
export interface Family {
  name: string;
  /** Tried in order. */
  openers: Opener[];
  /** Openers for calls with no marker, given a pattern for the names that they may have. */
  unmarked?: (name: RegExp) => Opener[];
  /** Closing tags and wrappers, which are dropped after a call, and end a malformed one. */
  closers?: RegExp;
  /** Special tokens that are dropped wherever they stand. */
  noise?: RegExp;
  /** Special tokens that open and close reasoning anywhere. A leading `<think>` and its like need no mention. */
  reasoning?: [open: RegExp, close: RegExp];
  /** For the prompt: calls as the model would write them, and a result. */
  writeCalls(calls: PastCall[]): string;
  resultTag?: string;
}

export interface PastCall {
  name: string;
  args: Record<string, unknown>;
  json: string;
}

/** A tool's name, or a key. */
export const NAME = /[\w.:\u0080-\uffff-]+/;
