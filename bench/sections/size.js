import { bundle } from '../../scripts/bundle.js';
import { table } from '../lib/report.js';

const IMPORTS = [
  "{ createReader, jsonFormat } from 'stepstream/formats'",
  "* from 'stepstream/formats'",
  "* from 'stepstream/core'",
  "{ parseStep } from 'stepstream'",
  "{ hermes } from 'stepstream/dialects'",
  "{ fromResponse, parseReAct } from 'stepstream'",
  "{ readSSE, reduceConversation } from 'stepstream'",
];

const rows = [];
for (const names of IMPORTS) {
  const { gzipped, files } = await bundle(names);
  rows.push({
    Import: `\`${names}\``,
    'Minified and gzipped': `${gzipped.toLocaleString('en')} B`,
    'Includes RxJS': files.some((path) => path.includes('rxjs')) ? 'yes' : 'no',
  });
}
table('Size', rows);
