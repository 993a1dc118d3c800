import { execFile } from 'node:child_process';
import { appendFileSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { fileMemory } from 'stepstream/node';
import { expect, test, vi } from 'vitest';
import { scratchFolder } from '../support/folders.js';

const record = (reflection) => ({ task: '任务', reflection, timestamp: 1_700_000_000 });
const line = (reflection) => JSON.stringify(record(reflection));

function memoryOf(content) {
  const path = join(scratchFolder(), 'memory.jsonl');
  if (content !== undefined) writeFileSync(path, content);
  const onDamage = vi.fn();
  return { path, onDamage, memory: fileMemory(path, { onDamage }) };
}

test('a missing file is empty, and a record is one line of the documented format', async () => {
  const { path, memory } = memoryOf();
  expect(await memory.latest(3)).toEqual([]);
  await memory.add(record('a\nb'));
  expect(readFileSync(path, 'utf8')).toBe('{"task":"任务","reflection":"a\\nb","timestamp":1700000000}\n');
});

test('a byte-order mark, CRLF, blank lines and no last newline are fine', async () => {
  const { memory, onDamage } = memoryOf(`\ufeff${line('a')}\r\n\r\n  \r\n${line('b')}`);
  await memory.add(record('c'));
  expect(await memory.latest(9)).toEqual(['a', 'b', 'c'].map(record));
  expect(await memory.latest(2)).toEqual(['b', 'c'].map(record));
  expect(onDamage).not.toHaveBeenCalled();
});

test('a line torn at any byte is reported once and costs no other record', async () => {
  const first = Buffer.from(`${line('a')}\n`);
  const torn = Buffer.from(line('torn'));
  for (let length = 1; length < torn.length; length++) {
    const { memory, onDamage } = memoryOf(Buffer.concat([first, torn.subarray(0, length)]));
    expect(await memory.latest(9)).toEqual([record('a')]);
    await memory.add(record('b'));
    expect(await memory.latest(9)).toEqual(['a', 'b'].map(record));
    expect(onDamage.mock.calls).toEqual([[expect.objectContaining({ offset: first.length })]]);
  }
});

test('two processes that append lose nothing', async () => {
  const { path, memory, onDamage } = memoryOf();
  const program = `
    import { fileMemory } from 'stepstream/node';
    const [path, task] = process.argv.slice(1);
    for (let i = 0; i < 300; i++) await fileMemory(path).add({ task, reflection: 'x'.repeat(9000), timestamp: i });`;
  await Promise.all(
    ['a', 'b'].map((task) =>
      promisify(execFile)(process.execPath, ['--input-type=module', '-e', program, path, task]),
    ),
  );
  expect(new Set((await memory.latest(1000)).map(({ task, timestamp }) => task + timestamp)).size).toBe(600);
  expect(onDamage).not.toHaveBeenCalled();
});

test('only the end of a 100 MB file is read', async () => {
  const { path, memory, onDamage } = memoryOf('');
  // Zero bytes, which would be reported as damage if they were read.
  truncateSync(path, 100_000_000);
  const long = 'x'.repeat(400_000);
  appendFileSync(path, `\n${line(long)}\n${line('b')}\n`);
  expect(await memory.latest(2)).toEqual([long, 'b'].map(record));
  expect(onDamage).not.toHaveBeenCalled();
});

test('a log named by mistake gets a few reports, and hides no record', async () => {
  const { memory, onDamage } = memoryOf(`${line('a')}\n${'GET / 200\n'.repeat(100_000)}`);
  expect(await memory.latest(9)).toEqual([record('a')]);
  expect(onDamage).toHaveBeenCalledTimes(20);
  expect(onDamage.mock.lastCall[0].message).toContain('Is it a memory file?');
});

test('a line too long to read hides nothing before it', async () => {
  const { memory, onDamage } = memoryOf(`${line('a')}\n${line('x'.repeat(17_000_000))}\n${line('b')}\n`);
  expect(await memory.latest(9)).toEqual(['a', 'b'].map(record));
  expect(onDamage).toHaveBeenCalledOnce();
});

test('lines are found wherever a block ends', async () => {
  for (let shift = -2; shift <= 2; shift++) {
    const long = 'x'.repeat(256 * 1024 - Buffer.byteLength(line('')) - 1 + shift);
    const { memory, onDamage } = memoryOf(`\n${line('a')}\n${line(long)}\n`);
    expect(await memory.latest(9)).toEqual(['a', long].map(record));
    expect(onDamage).not.toHaveBeenCalled();
  }
});

test('a line that is still being written is no damage', async () => {
  const { path, memory, onDamage } = memoryOf(`${line('a')}\n${line('b').slice(0, 20)}`);
  expect(await memory.latest(9)).toEqual([record('a')]);
  appendFileSync(path, `${line('b').slice(20)}\n`);
  expect(await memory.latest(9)).toEqual(['a', 'b'].map(record));
  expect(onDamage).not.toHaveBeenCalled();
});

test.each([
  { timestamp: new Date() },
  { timestamp: NaN },
  { task: undefined },
  { reflection: 'x'.repeat(17_000_000) },
])('a record that could not be read back is refused, case %#', async (fault) => {
  const { memory } = memoryOf();
  await expect(memory.add({ ...record('a'), ...fault })).rejects.toMatchObject({ code: 'invalid_argument' });
});

test("a file keeps each record's scope, and gives only those of the scope that is asked for", async () => {
  const memory = fileMemory(join(scratchFolder(), 'memory.jsonl'));
  const records = ['a', undefined, 'b'].map((scope) => ({ task: 'T', reflection: 'R', timestamp: 1, scope }));
  for (const each of records) await memory.add(each);
  for (const each of records) expect(await memory.latest(9, each.scope)).toEqual([each]);
});
