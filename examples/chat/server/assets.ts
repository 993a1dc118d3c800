import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';

const PAGE = join(import.meta.dirname, '../page');

/** The page's files by route. They are bundled once, in memory. */
export async function buildAssets(): Promise<Record<string, { type: string; body: string }>> {
  const { outputFiles } = await build({
    entryPoints: [join(PAGE, 'main.tsx')],
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
  });
  return {
    '/': { type: 'text/html', body: await readFile(join(PAGE, 'index.html'), 'utf8') },
    '/style.css': { type: 'text/css', body: await readFile(join(PAGE, 'style.css'), 'utf8') },
    '/main.js': { type: 'text/javascript', body: outputFiles[0]!.text },
  };
}
