import { invalidInput } from '../../common/errors.js';
import { EscapeCheck } from './escape-check.js';
import { WITH_REPAIRS } from './handler.js';
import { type Fault, FAULTS } from './faults.js';
import { JsonTokenizer } from './tokenizer.js';
import { JsonWriter } from './translator.js';

const COMMENT = /\/\/.*|\/\*[^]*?(\*\/|$)|\\[nrt]/g;

class SpacedWriter extends JsonWriter {
  blank(character: string): void {
    this.blanks += character;
  }
}

function repair(text: string, isCall: boolean, escapes: EscapeCheck): { json?: string; fault?: Fault } {
  const writer = new SpacedWriter();
  const tokenizer = new JsonTokenizer(writer, { ...WITH_REPAIRS, isCall }, escapes);
  const end = tokenizer.read(text, 0, true);
  if (tokenizer.fault === 'misread') return repair(text, isCall, escapes.forRereading(Infinity));
  const isAlone = tokenizer.isDone && !text.slice(end).replace(COMMENT, '').trim();
  return isAlone ? { json: writer.text } : { fault: tokenizer.fault };
}

/**
 * A sloppy object or array, or with `isCall` keyword arguments, as JSON. Only spelling changes. Undefined if a value
 * would have to be dropped or made up, and an error for one of `FAULTS`.
 */
export function repairJson(written: string, isCall = false): string | undefined {
  const text = isCall ? `${written})` : written;
  const { json, fault = 'syntax' } = repair(text, isCall, new EscapeCheck(text));
  if (FAULTS[fault]) throw invalidInput(FAULTS[fault]);
  return json;
}

/** Like `repairJson`, for one who has no use for the reason. */
export function tryRepair(text: string): string | undefined {
  return repair(text, false, new EscapeCheck(text)).json;
}
