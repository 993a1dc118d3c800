import { createReadStream } from 'node:fs';
import { Command, InvalidArgumentError, Option } from 'commander';
import { type Observable, tap } from 'rxjs';
import { START } from '../../core/options.js';
import { CLIENTS } from '../demo/choose-model.js';
import { guessDialect, MAX_HINT_LENGTH } from '../demo/guess-dialect.js';
import { parseReAct } from '../../operators/parse-react.js';
import type { ModelChunk } from '../../protocol/model.js';
import type { Labels, ParseOptions, StepEvent } from '../../protocol/step.js';
import { dialectOption } from './dialect-flag.js';
import { eventsOption, maxActionsOption, untilOption, wholeNumber } from './flags.js';
import { readFormatFile } from './format-file.js';
import { type OutputFlags, showEvents } from './output.js';
import { type InputKind, readInput } from './read-input.js';
import { showFields } from './show-fields.js';
import { exitOnLostOutput, printJson, tell } from './terminal.js';

interface Flags extends OutputFlags, ParseOptions {
  format: InputKind;
  formatFile?: string;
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

async function showStep(reply: Observable<string | ModelChunk>, flags: Flags): Promise<void> {
  const { until, start, dialect, maxActions, maxLength } = flags;
  let unlabelled = '';
  const events = reply.pipe(
    parseReAct({ until, start, dialect, maxActions, maxLength, labels: flags.label }),
    tap((event) => {
      if (event.type === 'textDelta' && unlabelled.length < MAX_HINT_LENGTH) unlabelled += event.text;
    }),
  );
  const { step, actions, problems } = (await showEvents(events, flags)) as Extract<
    StepEvent,
    { type: 'settled' }
  >;
  if (flags.json) {
    printJson(flags.maxActions ? { ...step, actions } : step, 2);
    for (const { code, offset, message } of problems) tell(`problem: ${code} at ${offset}: ${message}`);
  }
  const likely = problems.some(({ code }) => code === 'no_label') && guessDialect(unlabelled);
  if (likely) tell(`hint: this looks like an open model's own markup. Try --dialect ${likely}`);
}

async function parse(file: string | undefined, flags: Flags, command: Command): Promise<void> {
  if (file === undefined && process.stdin.isTTY) command.error('error: give a file, or pipe text in');
  const { formatFile, maxLength } = flags;
  const format =
    formatFile === undefined ? undefined : readFormatFile(formatFile, maxLength ? { maxLength } : {});
  // A reader such as `head` may have seen enough.
  exitOnLostOutput(0);
  const isPipe = file === undefined || file === '-';
  const input = isPipe ? process.stdin : createReadStream(file);
  try {
    const syntax = format ? 'format' : flags.dialect ? 'dialect' : 'labels';
    const reply = await readInput(input, flags.format, syntax);
    await (format ? showFields(reply, format, flags) : showStep(reply, flags));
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
    .description(
      "Read one step, or a reply in your own format, from a transcript or from a provider's captured stream.",
    )
    .argument('[file]', 'default: standard input')
    .option('--json', 'print only the settled step, and with --max-actions its actions')
    .addOption(eventsOption())
    .addOption(new Option('--format <format>', 'what the input is').choices(formats).default('auto'))
    .addOption(
      new Option(
        '--format-file <file>',
        'read your own format, from a file of {"json": SCHEMA}, {"tags": {…}} or {"labels": {…}}',
      ).conflicts(['until', 'start', 'label', 'dialect', 'maxActions']),
    )
    .addOption(untilOption('end'))
    .addOption(
      new Option('--start <field>', 'the field that the prompt left open').choices(START).default('text'),
    )
    .option('--label <field=word>', 'replace a label, as in answer=Answer; repeat it for more', addLabel)
    .addOption(dialectOption().conflicts('label'))
    .addOption(maxActionsOption())
    .option('--max-length <characters>', 'refuse a longer text (default: 16777216)', wholeNumber)
    .action(parse);
}
