import { InvalidArgumentError, Option } from 'commander';
import * as dialects from '../../dialects.js';
import type { Dialect } from '../../protocol/step.js';

const DIALECTS = Object.entries(dialects);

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
