import { type FileHandle, mkdir, open } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { Memory, Reflection } from '../agents/reflexion/memory.js';
import { checkKeys } from '../common/checks.js';
import { invalid } from '../common/errors.js';
import { parseJson } from '../core/json/values.js';
import { LINE_FEED, visitLinesFromEnd } from './lines-from-end.js';

const MAX_RECORD_BYTES = 16 * 2 ** 20;
/** How far back a read looks. A line counts for at least `LEAST_BYTES`, and one too long to read for no more. */
const MAX_READ_BYTES = 64 * 2 ** 20;
const LEAST_BYTES = 256;
const MAX_REPORTS = 20;

export interface FileMemoryOptions {
  /** Told once of each line that is no record, up to 20 lines. Default: a process warning. */
  onDamage?: (damage: { path: string; offset: number; message: string }) => void;
}

function toRecord(text: string): Reflection | undefined {
  // Failing to parse is slow, and a file named by mistake has nothing but such lines.
  const parsed = text.includes('"reflection"') ? parseJson(text) : undefined;
  const { task, reflection, timestamp, scope } = (parsed ?? {}) as Partial<Record<keyof Reflection, unknown>>;
  const isWhole = typeof task === 'string' && typeof reflection === 'string' && typeof timestamp === 'number';
  if (!isWhole) return undefined;
  return typeof scope === 'string' ? { task, reflection, timestamp, scope } : { task, reflection, timestamp };
}

/** Up to `count` of the last records, oldest first. */
async function readLatest(
  file: FileHandle,
  count: number,
  scope: string | undefined,
  report: (offset: number) => void,
): Promise<Reflection[]> {
  const records: Reflection[] = [];
  let room = MAX_READ_BYTES;
  await visitLinesFromEnd(file, MAX_RECORD_BYTES, ({ offset, bytes, isOpen }) => {
    const line = bytes?.toString().trim();
    let record = line ? toRecord(line) : undefined;
    if (!record && line !== '') {
      if (!isOpen) report(offset);
      // Another process may have been torn in the moment before this record was appended.
      record = line ? toRecord(line.slice(line.lastIndexOf('{"task":'))) : undefined;
    }
    if (record && record.scope === scope) records.push(record);
    return records.length < count && (room -= Math.max(bytes?.length ?? 0, LEAST_BYTES)) > 0;
  });
  return records.slice(0, count).toReversed();
}

/** Refuses a record that could not be read back. */
function toLine({ task, reflection, timestamp, scope }: Reflection): string {
  if (typeof task !== 'string' || typeof reflection !== 'string' || !Number.isFinite(timestamp)) {
    throw invalid(
      'A record needs its task and reflection as text, and its timestamp as seconds since the epoch',
    );
  }
  if (typeof (scope ?? '') !== 'string') throw invalid("A record's scope must be text");
  const line = JSON.stringify({ task, reflection, timestamp, scope });
  if (Buffer.byteLength(line) > MAX_RECORD_BYTES)
    throw invalid(`A record is larger than ${MAX_RECORD_BYTES} bytes`);
  return line;
}

/** Lessons in a JSON Lines file. It is only ever appended to, and read from its end. */
export function fileMemory(file: string, options: FileMemoryOptions = {}): Memory {
  checkKeys(options, ['onDamage'], 'fileMemory');
  const path = resolve(file);
  const { onDamage = ({ message }): void => process.emitWarning(message, 'StepstreamWarning') } = options;
  const reported = new Set<number>();
  const report = (offset: number): void => {
    if (reported.has(offset) || reported.size === MAX_REPORTS) return;
    const more =
      reported.add(offset).size === MAX_REPORTS ? '. No more will be reported. Is it a memory file?' : '';
    onDamage({ path, offset, message: `Skipped a damaged line at byte ${offset} of ${path}${more}` });
  };

  return {
    async latest(count, scope) {
      const handle = await open(path).catch((error: NodeJS.ErrnoException) => {
        if (error.code !== 'ENOENT') throw error;
      });
      if (!handle) return [];
      try {
        return await readLatest(handle, count, scope, report);
      } finally {
        await handle.close();
      }
    },

    async add(record) {
      const json = toLine(record);
      await mkdir(dirname(path), { recursive: true });
      const handle = await open(path, 'a+');
      try {
        const { size } = await handle.stat();
        const last = Buffer.of(LINE_FEED);
        if (size) await handle.read(last, 0, 1, size - 1);
        const line = Buffer.from(`${last[0] === LINE_FEED ? '' : '\n'}${json}\n`);
        // One write in append mode, which the system does not interleave with another process's.
        const { bytesWritten } = await handle.write(line);
        if (bytesWritten < line.length) throw new Error(`Only part of a record could be written to ${path}`);
      } finally {
        await handle.close();
      }
    },
  };
}
