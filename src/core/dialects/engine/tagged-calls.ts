import type { Calls } from './calls.js';
import { readNamedCall } from './json-calls.js';
import { NOTHING, regex } from './pattern.js';
import { RawArguments } from './raw-values.js';
import { directly, MALFORMED, optional, type Reading, required, textUntil } from './read-requests.js';

/** The tags of a family whose values are raw text. */
export interface Tags {
  /** Its groups are the key, and `true` or `false` if it says whether the value is a string. */
  key: RegExp;
  /** Whatever else a `valueEnd` within a value could be the partner of. */
  valueStart?: RegExp;
  valueEnd: RegExp;
  /** Whatever a `callEnd` within a value could be the partner of. */
  callStart: RegExp;
  callEnd: RegExp;
  /** What ends a call that lacks its `callEnd`, as a look-ahead. */
  otherEnd?: RegExp;
  /** Likewise, but only after a value, since an opener may be doubled. */
  nextCall?: RegExp;
  /** Tags that a value can hold only as part of a whole pair. */
  misplaced?: RegExp;
  /** What may follow a call. Before it, a `callEnd` also ends a value that lacks its own closer. */
  afterCall?: RegExp;
  /** A line break before a closer is layout. */
  isPadded?: boolean;
  /** Pairs need not begin a line. */
  isInline?: boolean;
  /** The family's servers let a key's last value win. */
  mayRepeatKeys?: boolean;
  /** Reads what stands between a key and its value. */
  beforeValue?(args: RawArguments): Reading<unknown>;
}

/** A tag with one of these after it is being named, not used. */
const CLOSES_QUOTE = /(?=[`,.)]|["']\W)/;
const ENDS_WORD = regex`${CLOSES_QUOTE}|(?= )`;
/** No value quotes calls this deeply: these are calls that were never closed. */
const MAX_OPEN_TAGS = 64;

/**
 * Reads calls whose values stand between tags, and may hold those very tags. The balance of the tags and the schema
 * decide where a value ends. One slip is repaired, and markup that would need two to explain it is refused.
 */
export class TaggedCalls {
  readonly #tags: Tags;
  readonly #inValue: RegExp;
  readonly #next: RegExp;
  readonly #afterCloser: RegExp;
  readonly #repeatedCloser: RegExp;

  constructor(tags: Tags) {
    const {
      key,
      valueStart = NOTHING,
      valueEnd,
      callStart,
      callEnd,
      otherEnd = NOTHING,
      nextCall = NOTHING,
      misplaced = NOTHING,
    } = tags;
    this.#tags = tags;
    this.#inValue = regex`(?:(${valueEnd})|(${callEnd})|(${callStart})|${key}|${valueStart}|(${misplaced}))`;
    this.#next = regex`${key}|${callEnd}|${otherEnd}`;
    this.#afterCloser = regex`\s*(?:${this.#next}|${nextCall})`;
    this.#repeatedCloser = regex`\s*${valueEnd}(?=${this.#afterCloser})`;
  }

  /** Reads from after the name, or from after `firstKey`. */
  *read(calls: Calls, name: string, firstKey?: string): Reading {
    if (firstKey === undefined && (yield* optional(/(?=\{)/))) {
      yield* readNamedCall(calls, name);
      yield* optional(this.#tags.callEnd);
      return;
    }
    const args = new RawArguments(calls, name);
    let [, key, isString]: (string | undefined)[] =
      firstKey === undefined ? yield* required(this.#next) : ['', firstKey];
    while (key !== undefined) {
      if (args.repeats(key.trim(), this.#tags.mayRepeatKeys)) throw MALFORMED;
      args.open(key.trim(), isString === undefined ? undefined : isString === 'true');
      if (this.#tags.beforeValue) yield* this.#tags.beforeValue(args);
      [key, isString] = yield* this.#readValue(args);
      args.close();
    }
    args.end();
    if (args.hasLostKey) throw MALFORMED;
    calls.ready();
  }

  /** Gives the groups of the key that follows, or none at the call's end. */
  *#readValue(args: RawArguments): Reading<(string | undefined)[]> {
    const { isPadded, isInline, afterCall } = this.#tags;
    let [openValues, openCalls, hasMarkup] = [0, 0, false];
    for (;;) {
      const match = yield* textUntil(this.#inValue, args);
      if (!match || openValues + openCalls > MAX_OPEN_TAGS) throw MALFORMED;
      const [tag, valueEnd, callEnd, callStart, key, isString] = match;
      const lineBreak = args.takeLineBreak();
      const isMisplaced = match.at(-1) !== undefined;
      if (valueEnd && openValues) {
        openValues--;
      } else if (valueEnd) {
        if (!hasMarkup && !args.lacksCloser) yield* directly(this.#repeatedCloser);
        const next = yield* directly(this.#afterCloser);
        if (next && !isPadded) args.write(lineBreak);
        if (next) return next.slice(1);
        if (args.lacksCloser || (yield* directly(/(?=\s*<)/))) throw MALFORMED;
        if (yield* directly(/(?=\r?\n)/)) args.mayLackKey = true;
      } else if (callEnd && openCalls) {
        openCalls--;
      } else if (callEnd) {
        const isLast = afterCall && ((yield* directly(afterCall)) || !(yield* directly(/(?=\s*\S)/)));
        if (isLast && hasMarkup) throw MALFORMED;
        args.lacksCloser ||= Boolean(isLast);
        if (isLast) return [];
      } else if (isMisplaced) {
        if (!openValues && !(yield* directly(ENDS_WORD))) throw MALFORMED;
      } else if (lineBreak || !(yield* directly(CLOSES_QUOTE))) {
        const isExpected = key !== undefined && args.expects(key.trim());
        if (isExpected && !hasMarkup && (lineBreak || isInline)) {
          args.lacksCloser = true;
          return [key, isString];
        }
        if (callStart) openCalls++;
        else if (lineBreak || isExpected || !(yield* directly(/(?= )/))) openValues++;
      }
      hasMarkup = true;
      args.write(lineBreak + tag);
    }
  }
}
