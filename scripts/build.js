// `dist` has a file for each module, which bundlers shake well. Node loads the few chunks in `dist/bundled` much sooner.
import { execSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const BUNDLED = 'dist/bundled';

/** The index of RxJS loads over 200 files. Its exports map also offers each alone, as the same module. */
function writeUsedRxjs(chunks) {
  const index = readFileSync('node_modules/rxjs/dist/esm/index.js', 'utf8');
  const imports = chunks.flatMap((path) => [
    ...readFileSync(path, 'utf8').matchAll(/\{([^{}]*)\} from "\.\/rxjs\.cjs"/g),
  ]);
  const names = new Set(imports.flatMap(([, list]) => list.replace(/ as \w+/g, '').match(/\w+/g)));
  const lines = [...names].map((name) => {
    const [, path] = new RegExp(`\\b${name}\\b.*} from '\\./(.*)'`).exec(index);
    return `exports.${name} = require('rxjs/${path}').${name};\n`;
  });
  writeFileSync(`${BUNDLED}/rxjs.cjs`, lines.join(''));
}

rmSync('dist', { recursive: true, force: true });
execSync('tsc -p tsconfig.build.json', { stdio: 'inherit' });
const { metafile } = await build({
  entryPoints: ['src/*.ts'],
  outdir: BUNDLED,
  bundle: true,
  splitting: true,
  packages: 'external',
  plugins: [
    {
      name: 'used-rxjs',
      setup: (bundler) =>
        bundler.onResolve({ filter: /^rxjs$/ }, () => ({ path: './rxjs.cjs', external: true })),
    },
  ],
  format: 'esm',
  platform: 'neutral',
  target: 'es2023',
  tsconfig: 'tsconfig.build.json',
  sourcemap: true,
  sourcesContent: false,
  metafile: true,
});
writeUsedRxjs(Object.keys(metafile.outputs).filter((path) => path.endsWith('.js')));
