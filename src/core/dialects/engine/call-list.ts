import { Char } from '../../../common/chars.js';
import type { OpenAction } from '../../sink.js';
import { StrayBracketFinder } from '../../text/early-close.js';
import type { Field } from '../../text/field.js';
import { canonicalInput } from '../../json/canonical.js';

const FENCE_OR_TAG = /(?:```|~~~)(?:[\w+-]*$)?|<[^<>\n]{1,64}>|\[\/THINK\]/gm;

/** How a call was written, and where. */
export interface CallContext {
  form: string;
  /** It has no marker, or stands in code or in reasoning, so prose after it makes it doubtful. */
  isSuspect: boolean;
  isUnmarked: boolean;
}

interface WholeCall extends CallContext {
  name: string;
  action: OpenAction;
  /** How much prose came before it. */
  after: number;
  canonical?: string;
}

function canonicalOf(call: WholeCall): string {
  return (call.canonical ??= canonicalInput(call.action.input!));
}

function holdsStrayBrace(trailing: string): boolean {
  if (!trailing.includes('}')) return false;
  const finder = new StrayBracketFinder(Char.OpenBrace);
  for (const character of `${trailing.trimStart()}\n`) finder.read(character);
  return finder.isFound;
}

/** A reply's whole calls, and what later text shows of them: that one is a repeat, an example, or not whole after all. */
export class CallList {
  readonly #prose: Field;
  readonly #calls: WholeCall[] = [];
  /** The forms that calls have had. While there is only one, no call need be compared with another. */
  readonly #forms = new Set<string>();
  /** The latest call, until another begins. */
  #last: WholeCall | undefined;
  /** Text follows the latest call on its line, with no closer between them. */
  hasTrailingText = false;

  constructor(prose: Field) {
    this.#prose = prose;
  }

  get length(): number {
    return this.#calls.length;
  }

  /** Makes the action ready, unless it is an earlier call in another form. */
  add(name: string, action: OpenAction, context: CallContext): void {
    const call = { name, action, after: this.#prose.text.length, ...context };
    const hasOtherForm = this.#forms.add(call.form).size > 1;
    const twin = (hasOtherForm ? this.#calls : []).find(
      (other) => other.name === name && other.form !== call.form && canonicalOf(other) === canonicalOf(call),
    );
    this.#last = twin ?? call;
    if (twin) {
      Object.assign(twin, {
        form: call.form,
        after: call.after,
        isSuspect: twin.isSuspect && call.isSuspect,
      });
      action.cancel();
    } else {
      this.#calls.push(call);
      action.ready();
    }
  }

  /** What comes next has nothing to do with the latest call. */
  seal(): void {
    if (this.#last && this.hasTrailingText && holdsStrayBrace(this.#prose.text.slice(this.#last.after)))
      this.withdrawLast();
    this.#last = undefined;
    this.hasTrailingText = false;
  }

  /** More of the latest call has come after its end. */
  withdrawLast(): void {
    this.#last?.action.withdraw('malformed_call');
    if (this.#last) this.#calls.splice(this.#calls.indexOf(this.#last), 1);
    this.#last = undefined;
  }

  /** The calls from this one on have turned out to stand in reasoning. */
  markDrafts(from: number): void {
    this.#forms.add('draft');
    for (const call of this.#calls.slice(from)) Object.assign(call, { form: 'draft', isSuspect: true });
  }

  /** The reply has ended, so each suspect call with prose after it is doubtful. */
  markDoubtful(): void {
    const suspects = this.#calls.filter(({ isSuspect }) => isSuspect);
    const { text } = this.#prose;
    let end = text.length;
    let hasProse = false;
    for (const { action, after } of suspects.toSorted((one, other) => other.after - one.after)) {
      hasProse ||= /[\p{L}\d]/u.test(text.slice(after, end).replace(FENCE_OR_TAG, ''));
      end = after;
      if (hasProse) action.markDoubtful();
    }
  }
}
