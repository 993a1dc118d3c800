import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const source = fileURLToPath(new URL('src', import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^stepstream$/, replacement: `${source}/index.ts` },
      { find: /^stepstream\/(\w+)$/, replacement: `${source}/$1/index.ts` },
    ],
  },
  test: { include: ['test/**/*.test.js'], testTimeout: 60_000 },
});
