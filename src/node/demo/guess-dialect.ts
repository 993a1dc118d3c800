import type { DialectOptions } from '../../core/dialects/engine/define.js';
import { createStepParser } from '../../core/parse-step.js';
import * as dialects from '../../dialects.js';

/** The hint reads a text once for each dialect, so it reads only the start. */
export const MAX_HINT_LENGTH = 100_000;

/** The name of a dialect that finds a call in the text, or failing that the start of one, or markers around an answer. */
export function guessDialect(text: string, options?: DialectOptions): string | undefined {
  // Others read Hermes's form as a slip of their own, so it comes first.
  const candidates = new Map([
    ['hermes', dialects.hermes],
    ...Object.entries(dialects).filter(([name]) => name !== 'anyDialect'),
  ]);
  const readings = [...candidates].map(([name, create]) => {
    let opens = false;
    const parser = createStepParser(
      (event) =>
        (opens ||= event.type === 'settled' && event.problems.some(({ code }) => code === 'malformed_call')),
      { dialect: create(options) },
    );
    parser.push(text.slice(0, MAX_HINT_LENGTH));
    const { action, thought, final_answer: answer } = parser.end();
    return { name, opens, calls: action !== null, leftOver: (answer ?? thought).length, answer };
  });
  const tidiest = readings.toSorted((one, other) => one.leftOver - other.leftOver);
  const best =
    tidiest.find(({ calls }) => calls) ??
    readings.find(({ opens }) => opens) ??
    tidiest.find(({ answer, leftOver }) => answer && leftOver < readings[0]!.leftOver);
  return best?.name;
}
