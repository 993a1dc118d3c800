import { invalidInput } from '../../common/errors.js';
import { EscapeCheck } from './escape-check.js';
import { STRICT, WITH_REPAIRS } from './handler.js';
import { type Fault, FAULTS } from './faults.js';
import { JsonTokenizer } from './tokenizer.js';
import { JsonWriter, NO_HANDLER } from './translator.js';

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

/** Whether a text is JSON as it stands. It too gives an error for one of `FAULTS`. */
export function isValidJson(text: string): boolean {
  const tokenizer = new JsonTokenizer(NO_HANDLER, STRICT);
  const end = tokenizer.read(text, 0, true);
  const message = FAULTS[tokenizer.fault ?? 'syntax'];
  if (message) throw invalidInput(message);
  return tokenizer.isDone && /^[ \t\r\n]*$/.test(text.slice(end));
}

/** Like `repairJson`, for one who has no use for the reason. */
export function tryRepair(text: string): string | undefined {
  return repair(text, false, new EscapeCheck(text)).json;
}
