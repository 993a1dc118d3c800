import { type FileHandle, mkdir, open } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { Memory, Reflection } from '../agents/reflexion/memory.js';
import { parseJson } from '../common/json.js';

const LINE_FEED = 0x0a;
const FIRST_WINDOW = 256 * 1024;
const MAX_WINDOW = 16 * 1024 * 1024;

export interface FileMemoryOptions {
  /** Told once of each line that is no record. Default: a process warning. */
  onDamage?: (damage: { path: string; offset: number; message: string }) => void;
}

function toRecord(text: string): Reflection | undefined {
  const { task, reflection, timestamp } = (parseJson(text) ?? {}) as Partial<
    Record<keyof Reflection, unknown>
  >;
  const isWhole = typeof task === 'string' && typeof reflection === 'string' && typeof timestamp === 'number';
  return isWhole ? { task, reflection, timestamp } : undefined;
}

/** Up to `count` records from the last `window` bytes, oldest first. */
async function readTail(
  file: FileHandle,
  { size, window, count }: { size: number; window: number; count: number },
  report: (offset: number) => void,
): Promise<Reflection[]> {
  const base = Math.max(0, size - window);
  const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(size - base), position: base });
  const records: Reflection[] = [];
  for (let end = bytesRead; end > 0 && records.length < count;) {
    const start = buffer.lastIndexOf(LINE_FEED, end - 1) + 1;
    if (start === 0 && base > 0) break;
    const line = buffer.toString('utf8', start, end).trim();
    end = start - 1;
    if (!line) continue;
    let record = toRecord(line);
    if (!record) {
      report(base + start);
      // Another process may have been torn in the moment before this record was appended.
      record = toRecord(line.slice(line.lastIndexOf('{"task":')));
    }
    if (record) records.push(record);
  }
  return records.toReversed();
}

/** Lessons in a JSON Lines file. It is only ever appended to, and read from its end. */
export function fileMemory(file: string, options: FileMemoryOptions = {}): Memory {
  const path = resolve(file);
  const { onDamage = ({ message }): void => process.emitWarning(message, 'StepstreamWarning') } = options;
  const reported = new Set<number>();
  const report = (offset: number): void => {
    if (reported.has(offset)) return;
    reported.add(offset);
    onDamage({ path, offset, message: `Skipped a damaged line at byte ${offset} of ${path}` });
  };

  return {
    async latest(count) {
      const handle = await open(path).catch((error: NodeJS.ErrnoException) => {
        if (error.code !== 'ENOENT') throw error;
      });
      if (!handle) return [];
      try {
        const { size } = await handle.stat();
        for (let window = FIRST_WINDOW; ; window *= 4) {
          const records = await readTail(handle, { size, window, count }, report);
          if (records.length >= count || window >= Math.min(size, MAX_WINDOW)) return records;
        }
      } finally {
        await handle.close();
      }
    },

    async add({ task, reflection, timestamp }) {
      await mkdir(dirname(path), { recursive: true });
      const handle = await open(path, 'a+');
      try {
        const { size } = await handle.stat();
        const last = Buffer.of(LINE_FEED);
        if (size) await handle.read(last, 0, 1, size - 1);
        const line = Buffer.from(
          `${last[0] === LINE_FEED ? '' : '\n'}${JSON.stringify({ task, reflection, timestamp })}\n`,
        );
        // One write in append mode, which the system does not interleave with another process's.
        const { bytesWritten } = await handle.write(line);
        if (bytesWritten < line.length) throw new Error(`Only part of a record could be written to ${path}`);
      } finally {
        await handle.close();
      }
    },
  };
}
