import { lastValueFrom, type Observable, tap } from 'rxjs';
import type { FieldEvent, Format } from '../../core/formats/types.js';
import type { AnswerSource } from '../../operators/answer-feed.js';
import { type FieldsEnd, readFields } from '../../operators/read-fields.js';
import type { OutputFlags } from './output.js';
import { print, printJson, tell } from './terminal.js';

/** An object or a list is not shown, since each of its fields has been. */
function showField(event: FieldEvent | FieldsEnd): void {
  if (event.type === 'fieldsCancelled') print('That was not the value.\n', 'gray');
  if (event.type !== 'fieldReady') return;
  const { path, value } = event;
  const isAttributes = path.at(-1) === 'attributes' && JSON.stringify(value) !== '{}';
  if (typeof value === 'object' && value !== null && !isAttributes) return;
  print(`${JSON.stringify(path.join('.')).slice(1, -1)}  `, 'cyan');
  printJson(value);
}

/** Reads a reply in a format, and shows it as the flags ask. */
export async function showFields(
  reply: Observable<AnswerSource>,
  format: Format,
  { json, events }: OutputFlags,
): Promise<void> {
  const show = (event: FieldEvent | FieldsEnd): void => {
    if (events) printJson(event);
    else if (!json) showField(event);
  };
  const { result } = (await lastValueFrom(reply.pipe(readFields(format), tap(show)))) as FieldsEnd;
  if (json) printJson(result, 2);
  if (!result.ok) process.exitCode = 1;
  for (const { code, offset, message } of result.problems ?? [])
    tell(`problem: ${code} at ${offset}: ${message}`);
}
