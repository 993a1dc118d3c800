import { createStepParser } from '../../core/parse-step.js';
import * as dialects from '../../dialects.js';

/** The hint reads a text once for each dialect, so it reads only the start. */
export const MAX_HINT_LENGTH = 100_000;

/** The name of a dialect that finds a call in the text, or failing that the start of one. */
export function guessDialect(text: string): string | undefined {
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
      { dialect: create() },
    );
    parser.push(text.slice(0, MAX_HINT_LENGTH));
    const { action, thought } = parser.end();
    return { name, opens, calls: action !== null, leftOver: thought.length };
  });
  const [best] = readings
    .filter(({ calls }) => calls)
    .toSorted((one, other) => one.leftOver - other.leftOver);
  return (best ?? readings.find(({ opens }) => opens))?.name;
}
