import { inFreshProcess, quantile } from '../lib/measure.js';
import { figure, ratio, table } from '../lib/report.js';

const ROUNDS = 15;
const OURS = ['stepstream', 'stepstream/agents', 'stepstream/server'];
const IMPORTS = [['ai', '@ai-sdk/openai'], OURS, [...OURS, 'rxjs'], ['stepstream/core']];

const timings = IMPORTS.map(() => ({ samples: [] }));
for (let round = 0; round < ROUNDS; round++)
  for (const [index, names] of IMPORTS.entries())
    timings[index].samples.push(inFreshProcess('import', names));

table(
  'A cold import',
  IMPORTS.map((names, index) => ({
    Import: names.map((name) => `\`${name}\``).join(', '),
    Milliseconds: figure(quantile(timings[index].samples, 0.5)),
    '÷ the AI SDK': ratio(timings[index], timings[0]),
  })),
);
