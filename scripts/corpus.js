import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The records of every `.jsonl` file in a folder, each with its file's name as `file`. */
export function readCorpus(folder) {
  return readdirSync(folder)
    .filter((name) => name.endsWith('.jsonl'))
    .flatMap((name) =>
      readFileSync(join(folder, name), 'utf8')
        .split('\n')
        .filter((line) => line.trim())
        .map((line) => ({ ...JSON.parse(line.trim()), file: name.replace('.jsonl', '') })),
    );
}
