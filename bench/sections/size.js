import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { table } from '../lib/report.js';

const IMPORTS = [
  "* from 'stepstream/core'",
  "{ parseStep } from 'stepstream'",
  "{ fromResponse, parseReAct } from 'stepstream'",
  "{ readSSE, reduceConversation } from 'stepstream'",
];

const rows = [];
for (const names of IMPORTS) {
  const stdin = { contents: `export ${names}`, resolveDir: import.meta.dirname };
  const { outputFiles, metafile } = await build({
    stdin,
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
    metafile: true,
  });
  const inputs = Object.entries(Object.values(metafile.outputs)[0].inputs);
  rows.push({
    Import: `\`${names}\``,
    'Minified and gzipped': `${gzipSync(outputFiles[0].contents, { level: 9 }).length.toLocaleString('en')} B`,
    'Includes RxJS': inputs.some(([path, { bytesInOutput }]) => path.includes('rxjs') && bytesInOutput)
      ? 'yes'
      : 'no',
  });
}
table('Size', rows);
