import type { Sink } from '../../sink.js';
import type { Field } from '../../text/field.js';
import type { Calls } from './calls.js';
import type { RuleMatch } from './lexicon.js';
import { beginsAsCall, isOnlyCall } from './only-call.js';
import { isCited, isInCode, Preceding } from './places.js';

const SENTENCE_ENDS = '\0.!?。！？';

/** Decides what a marker means that stands in prose, and opens neither a call nor reasoning. */
export class Prose {
  hasReasoned = false;
  /** The latest call has had its closing tag. */
  isCallClosed = false;
  /** Where the prose begins, if calls came before it. */
  offset = 0;
  readonly #sink: Sink;
  readonly #field: Field;
  readonly #calls: Calls;
  /** For each closer whose tag has stood in the prose, how many calls came before that. */
  readonly #pairs = new Map<string, number>();

  constructor(sink: Sink, field: Field, calls: Calls) {
    this.#sink = sink;
    this.#field = field;
    this.#calls = calls;
  }

  /** True if the marker shows a call that cannot be read. */
  read({ rule, match: [marker] }: RuleMatch, place: number, offset: number): boolean {
    switch (rule.kind) {
      case 'noise':
        this.#field.dropIndent();
        return false;
      case 'turnEnd':
        if (this.#pairs.has(marker)) break;
        this.#field.hold(marker);
        return false;
      case 'pairStart':
        this.#pairs.set(rule.closer, this.#calls.whole.length);
        break;
      case 'loneCloser':
        if (this.#readLoneCloser(marker, rule.isToken, place)) return false;
        break;
      case 'strayCloser':
        if (SENTENCE_ENDS.includes(String.fromCharCode(this.#field.last))) return false;
        return this.#lose(offset, !this.isCallClosed);
      case 'strayPart':
        return this.#lose(offset, !this.isCallClosed || marker.startsWith('</'));
      case 'strayMarker':
        return this.#lose(offset, false);
      default:
    }
    this.#field.write(marker);
    return false;
  }

  end(): void {
    const calls = this.#calls;
    this.#field.close();
    calls.whole.seal();
    calls.whole.markDoubtful();
    const { text } = this.#field;
    if (calls.lost || !calls.tools.length) return;
    if (!beginsAsCall(text, calls.tools) && (this.#sink.hasAction || !isOnlyCall(text, calls.tools))) return;
    this.#sink.offset = this.offset;
    calls.giveUp('stray_markup');
  }

  /** True if the closer is no part of the prose. */
  #readLoneCloser(marker: string, isToken: boolean, place: number): boolean {
    const preceding: Preceding = place & Preceding.Mask;
    if (isCited(place) && (preceding >= Preceding.InSpan || !isInCode(place))) return false;
    const opened = this.#pairs.get(marker);
    this.#calls.whole.markDrafts(opened ?? 0);
    return (
      isToken ||
      (opened === undefined && !this.hasReasoned && preceding !== Preceding.Spaced && !isInCode(place))
    );
  }

  #lose(offset: number, endsLastCall: boolean): true {
    this.#field.flush();
    if (endsLastCall) this.#calls.whole.withdrawLast();
    this.#calls.whole.seal();
    this.#sink.offset = offset;
    this.#calls.giveUp('stray_markup');
    return true;
  }
}
