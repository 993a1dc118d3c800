// `dist` has a file for each module, which bundlers shake well. Node loads the few chunks in `dist/bundled` much sooner.
import { execSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const BUNDLED = 'dist/bundled';
const REGEXPP = '@eslint-community/regexpp';

/** The index of RxJS loads over 200 files. Its exports map also offers each alone, as the same module. */
function writeUsedRxjs(chunks) {
  const index = readFileSync('node_modules/rxjs/dist/esm/index.js', 'utf8');
  const imports = chunks.flatMap((path) => [
    ...readFileSync(path, 'utf8').matchAll(/\{([^{}]*)\} from "[\w./]*\/rxjs\.cjs"/g),
  ]);
  const names = new Set(imports.flatMap(([, list]) => list.replace(/ as \w+/g, '').match(/\w+/g)));
  const lines = [...names].map((name) => {
    const [, path] = new RegExp(`\\b${name}\\b.*} from '\\./(.*)'`).exec(index);
    return `exports.${name} = require('rxjs/${path}').${name};\n`;
  });
  writeFileSync(`${BUNDLED}/rxjs.cjs`, lines.join(''));
}

/** Only a program that redacts needs the parser of regular expressions, so it is loaded at its first use. */
function writeLazyRegexpp() {
  const code = `exports.parseRegExpLiteral = (source) => require('${REGEXPP}').parseRegExpLiteral(source);\n`;
  writeFileSync(`${BUNDLED}/regexpp.cjs`, code);
}

const redirect = (name, path) => ({
  name,
  setup: (bundler) =>
    bundler.onResolve({ filter: new RegExp(`^${name}$`) }, () => ({ path, external: true })),
});

rmSync('dist', { recursive: true, force: true });
execSync('tsc -p tsconfig.build.json', { stdio: 'inherit' });
const SETTINGS = {
  bundle: true,
  packages: 'external',
  format: 'esm',
  platform: 'neutral',
  target: 'es2023',
  tsconfig: 'tsconfig.build.json',
  sourcemap: true,
  sourcesContent: false,
  metafile: true,
};
const loadersIn = (folder) => [
  redirect('rxjs', `${folder}/rxjs.cjs`),
  redirect(REGEXPP, `${folder}/regexpp.cjs`),
];
const builds = await Promise.all([
  build({
    ...SETTINGS,
    entryPoints: ['src/*.ts'],
    outdir: BUNDLED,
    splitting: true,
    plugins: loadersIn('.'),
  }),
  // The command is one file, so that it starts sooner.
  build({
    ...SETTINGS,
    entryPoints: ['src/node/cli/main.ts'],
    outdir: 'dist/node/cli',
    plugins: loadersIn('../../bundled'),
  }),
]);
writeUsedRxjs(
  builds.flatMap(({ metafile }) => Object.keys(metafile.outputs)).filter((path) => path.endsWith('.js')),
);
writeLazyRegexpp();
