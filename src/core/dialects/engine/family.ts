import type { Calls } from './calls.js';
import type { Reading } from './read-requests.js';

/** One way for a call, or a list of calls, to begin. */
export interface Opener {
  /** As much as it takes to tell the call from prose and from other dialects. */
  marker: RegExp;
  /** It is also ordinary text, so it does not count within a word, a code span or a JSON value. */
  isUnmarked?: boolean;
  /** Documents are full of its like, so it does not count in a fence, in quotes or in the middle of a sentence. */
  isOutsideCode?: boolean;
  /** It counts only in a fence, and not in the middle of a sentence there. */
  isInFence?: boolean;
  /** A word that it is stuck to would be a name that was not read. */
  needsBoundary?: boolean;
  /** It begins with a fence, which within a block would be that block's end. */
  opensFence?: boolean;
  atStartOnly?: boolean;
  /** It stands inside a wrapper as a rule, so in the rest of a malformed call it is a part of that. */
  isInner?: boolean;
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
  /** What comes before a call's arguments. Where no opener matches, and it is not being quoted, it is a call that cannot be read. */
  markers?: RegExp;
  /** Within a broken call that has had no closer, it shows where the next call begins, whole or not. */
  separator?: RegExp;
  /** Markup from among a call's arguments. Outside a call, it shows that a call's start was missed, or its end taken too soon. */
  parts?: RegExp;
  /** Closing tags and wrappers, which are dropped after a call, and end a malformed one. */
  closers?: RegExp;
  /** Special tokens that are dropped wherever they stand. */
  noise?: RegExp;
  /** Special tokens that open and close reasoning anywhere. A leading `<think>` and its like need no mention. */
  reasoning?: [open: RegExp, close: RegExp];
  /** An answer could hold the opener of reasoning as a word, so within one it counts only if it closes. */
  hasPlainReasoningTags?: boolean;
  /** For the prompt: calls as the model would write them, and a result. */
  writeCalls(calls: PastCall[]): string;
  resultTag?: string;
  /** For the prompt: what the example of a call does not show. */
  advice?: string;
}

export interface PastCall {
  name: string;
  args: Record<string, unknown>;
  json: string;
}

/** A tool's name, or a key. */
export const NAME = /[\w.:\u0080-\uffff-]+/;
