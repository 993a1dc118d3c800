import { createReadStream } from 'node:fs';
import { Command, InvalidArgumentError, Option } from 'commander';
import { START } from '../core/options.js';
import { parseReAct } from '../operators/parse-react.js';
import type { Labels, ParseOptions } from '../protocol/step.js';
import { CLIENTS } from './choose-model.js';
import { eventsOption, untilOption, wholeNumber } from './flags.js';
import { type OutputFlags, showEvents } from './output.js';
import { type Format, readInput } from './read-input.js';
import { printJson, tell } from './terminal.js';

interface Flags extends OutputFlags, ParseOptions {
  format: Format;
  label?: Labels;
}

function addLabel(text: string, labels: Labels = {}): Labels {
  const [, field, word] = /^(thought|action|input|answer|observation)=(.*)$/.exec(text) ?? [];
  if (!field)
    throw new InvalidArgumentError('Write FIELD=WORD, with thought, action, input, answer or observation.');
  return { ...labels, [field]: [...(labels[field as keyof Labels] ?? []), word] };
}

function explain(error: NodeJS.ErrnoException, name: string): Error {
  if (error.code === 'ERR_ENCODING_INVALID_ENCODED_DATA') return new Error(`${name} is not UTF-8 text`);
  return error.syscall ? new Error(`Cannot read ${name}: ${error.message.split(', ', 1)[0]}`) : error;
}

async function parse(file: string | undefined, flags: Flags, command: Command): Promise<void> {
  if (file === undefined && process.stdin.isTTY) command.error('error: give a file, or pipe text in');
  const isPipe = file === undefined || file === '-';
  const input = isPipe ? process.stdin : createReadStream(file);
  try {
    const reply = await readInput(input, flags.format);
    const last = await showEvents(reply.pipe(parseReAct({ ...flags, labels: flags.label })), flags);
    if (!flags.json || last.type !== 'settled') return;
    printJson(last.step, 2);
    for (const { code, offset, message } of last.problems) tell(`problem: ${code} at ${offset}: ${message}`);
  } catch (error) {
    throw explain(error as Error, isPipe ? 'The input' : file);
  } finally {
    // A step can end before its pipe does.
    input.destroy();
  }
}

export function parseCommand(): Command {
  const formats = ['auto', 'text', ...Object.keys(CLIENTS)];
  return new Command('parse')
    .description("Read one step from a transcript or from a provider's captured stream.")
    .argument('[file]', 'default: standard input')
    .option('--json', 'print only the settled step')
    .addOption(eventsOption())
    .addOption(new Option('--format <format>', 'what the input is').choices(formats).default('auto'))
    .addOption(untilOption('end'))
    .addOption(
      new Option('--start <field>', 'the field that the prompt left open').choices(START).default('text'),
    )
    .option('--label <field=word>', 'replace a label, as in answer=Answer; repeat it for more', addLabel)
    .option('--max-length <characters>', 'refuse a longer text (default: 16777216)', wholeNumber)
    .action(parse);
}
