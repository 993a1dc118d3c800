import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileMemory } from 'stepstream/node';
import { expect, test, vi } from 'vitest';
import { scratchFolder } from '../support/folders.js';

test('a memory file that the release wrote opens whole, and can be added to', async () => {
  const path = join(scratchFolder(), 'memory.jsonl');
  copyFileSync(join(import.meta.dirname, '8b14770/memory.jsonl'), path);
  const onDamage = vi.fn();
  const memory = fileMemory(path, { onDamage });
  const added = { task: 'New', reflection: 'Lesson', timestamp: 1 };
  await memory.add(added);
  expect(await memory.latest(9)).toEqual([
    { task: 'What is 17 times 23?', reflection: 'Use the calculator.', timestamp: 1_798_200_000 },
    { task: '天气\n"如何"', reflection: '先查询 🦦\u2028\\', timestamp: 1_798_200_001.5 },
    added,
  ]);
  expect(onDamage).not.toHaveBeenCalled();
});
