// npm run bench -- [SECTION...] [--corpus FOLDER] [--trajectories FOLDER] [--baseline FOLDER] [--runs N] [--chart]
import { execFileSync } from 'node:child_process';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

const SECTIONS = [
  'race',
  'tap',
  'prefetch',
  'prefetch-race',
  'handshakes',
  'import',
  'relay',
  'json',
  'tags',
  'format-budget',
  'tokens',
  'whole',
  'dialects',
  'redaction',
  'code',
  'sse',
  'budget',
  'growth',
  'load',
  'handler',
  'use-chat',
  'servers',
  'size',
  'head-start',
  'plan',
];
const options = {
  corpus: { type: 'string' },
  trajectories: { type: 'string' },
  baseline: { type: 'string' },
  runs: { type: 'string' },
  chart: { type: 'boolean' },
};
const { values, positionals } = parseArgs({ options, allowPositionals: true });
if (positionals.some((name) => !SECTIONS.includes(name)))
  throw new Error(`The sections are: ${SECTIONS.join(', ')}`);

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0].model}`);
const flags = [...(values.corpus ? ['--corpus', values.corpus] : []), ...(values.chart ? ['--chart'] : [])];
// A process for each section, so that none inherits another's compiled code or heap.
for (const section of positionals.length ? positionals : SECTIONS) {
  const names = { prefetch: ['trajectories'], servers: ['baseline', 'runs'] }[section] ?? [];
  const own = names.flatMap((name) => (values[name] ? [`--${name}`, values[name]] : []));
  execFileSync(process.execPath, [join(import.meta.dirname, 'sections', `${section}.js`), ...flags, ...own], {
    stdio: 'inherit',
  });
}
