import { InvalidArgumentError, Option } from 'commander';
import { UNTIL } from '../../core/options.js';

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number of 1 or more.');
  return Number(text);
}

export function untilOption(fallback: string): Option {
  return new Option('--until <where>', 'where a step ends').choices(UNTIL).default(fallback);
}

export function eventsOption(): Option {
  return new Option('--events', 'print each event as a line of JSON').conflicts('json');
}

export function maxActionsOption(): Option {
  const description = 'the most actions in one reply (default: 1, or 16 with no labels)';
  return new Option('--max-actions <count>', description).argParser(wholeNumber);
}
