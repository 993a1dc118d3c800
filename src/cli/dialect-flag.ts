import { InvalidArgumentError, Option } from 'commander';
import * as dialects from '../dialects.js';
import { createStepParser } from '../core/parse-step.js';
import type { Dialect } from '../protocol/step.js';

const DIALECTS = Object.entries(dialects);
/** The hint reads a text once for each dialect, so it reads only the start. */
export const MAX_HINT_LENGTH = 100_000;

function readDialect(text: string): Dialect {
  const plain = (name: string): string => name.toLowerCase().replace(/-|dialect$/g, '');
  const found = DIALECTS.find(([name]) => plain(name) === plain(text));
  if (!found)
    throw new InvalidArgumentError(`Allowed choices are ${DIALECTS.map(([name]) => name).join(', ')}.`);
  return found[1]();
}

export function dialectOption(): Option {
  const names = DIALECTS.map(([name]) => name).join(', ');
  return new Option('--dialect <name>', `read an open model's tool calls: ${names}`).argParser(readDialect);
}

/** The name of a dialect that finds a call in the text, or failing that the start of one. */
export function guessDialect(text: string): string | undefined {
  // Others read Hermes's form as a slip of their own, so it comes first.
  const candidates = new Map([
    ['hermes', dialects.hermes],
    ...DIALECTS.filter(([name]) => name !== 'anyDialect'),
  ]);
  const readings = [...candidates].map(([name, create]) => {
    let opens = false;
    const parser = createStepParser(
      (event) =>
        (opens ||= event.type === 'settled' && event.problems.some(({ code }) => code === 'malformed_call')),
      { dialect: create() },
    );
    parser.push(text);
    const { action, thought } = parser.end();
    return { name, opens, calls: action !== null, leftOver: thought.length };
  });
  const [best] = readings
    .filter(({ calls }) => calls)
    .toSorted((one, other) => one.leftOver - other.leftOver);
  return (best ?? readings.find(({ opens }) => opens))?.name;
}
