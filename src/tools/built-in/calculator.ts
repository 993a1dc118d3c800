import { Parser } from 'expr-eval-fork';
import { invalidInput, toError } from '../../common/errors.js';
import { textUnder } from '../arguments/read.js';
import type { DefinedTool } from '../../protocol/tool.js';
import { defineTool } from '../define-tool.js';

const MAX_LENGTH = 1000;
const SPELLINGS: Record<string, string> = { '**': '^', '×': '*', '÷': '/', '−': '-', π: 'PI' };
const LONG_INTEGERS = /(?<![\d.])\d{16,}/g;
const FUNCTIONS = ['min', 'max', 'pow', 'hypot', 'atan2', 'roundTo'];

function evaluate(expression: string): unknown {
  const operators = { assignment: false, fndef: false, array: false, concatenate: false, in: false };
  const parser = new Parser({ allowMemberAccess: false, operators });
  const functions = parser.functions as Record<string, unknown>;
  parser.functions = Object.fromEntries(FUNCTIONS.map((name) => [name, functions[name]]));
  // Only the full-width forms: NFKC would also turn 2² into 22.
  const ascii = expression.replace(/[！-～]/g, (wide) => wide.normalize('NFKC'));
  try {
    return parser.evaluate(
      ascii.replace(/\*\*|[×÷−π]/g, (sign) => SPELLINGS[sign]!),
      { pi: Math.PI, e: Math.E },
    );
  } catch (error) {
    throw invalidInput(`That is not an arithmetic expression: ${toError(error).message}`);
  }
}

/** Arithmetic, with no `eval`. */
export function calculator(): DefinedTool {
  return defineTool({
    name: 'calculator',
    description:
      'Evaluates arithmetic: + - * / % ^, parentheses, and functions such as sqrt, round, min and max.',
    examples: ['(25 * 3 + 100) / 7'],
    sideEffects: false,
    retries: 0,
    readsJson: true,
    execute(expression) {
      if (expression.length > MAX_LENGTH)
        throw invalidInput(`The expression is longer than ${MAX_LENGTH} characters`);
      const value = evaluate(textUnder('expression', expression));
      if (typeof value !== 'number' || !Number.isFinite(value))
        throw invalidInput('The result is not a finite number');
      // Fifteen digits hide binary rounding, so that 0.1 + 0.2 is 0.3.
      const shown = Number.isSafeInteger(value) ? value : Number(value.toPrecision(15));
      const numbers = [value, ...(expression.match(LONG_INTEGERS) ?? []).map(Number)];
      const isRounded = numbers.some((number) => Math.abs(number) > Number.MAX_SAFE_INTEGER);
      return isRounded ? `about ${shown} (only 15 digits are kept)` : String(shown);
    },
  });
}
