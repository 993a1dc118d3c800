import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';

/** The size of what `export NAMES` bundles to, minified and gzipped, and the files that went into it. */
export async function bundle(names) {
  const { outputFiles, metafile } = await build({
    stdin: { contents: `export ${names}`, resolveDir: import.meta.dirname },
    absWorkingDir: join(import.meta.dirname, '..'),
    // Without the paths of tsconfig.json, names resolve to dist, as a user's do.
    tsconfigRaw: {},
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
    metafile: true,
  });
  const inputs = Object.entries(Object.values(metafile.outputs)[0].inputs);
  return {
    gzipped: gzipSync(outputFiles[0].contents, { level: 9 }).length,
    files: inputs.flatMap(([path, { bytesInOutput }]) => (bytesInOutput ? path : [])),
  };
}
