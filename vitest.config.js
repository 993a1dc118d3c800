import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { DEPTH } from './test/support/depth.js';

const source = fileURLToPath(new URL('src', import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^stepstream$/, replacement: `${source}/index.ts` },
      { find: /^stepstream\/(\w+)$/, replacement: `${source}/$1.ts` },
    ],
  },
  test: {
    setupFiles: ['test/support/loopback-only.js'],
    testTimeout: 60_000 * Math.max(1, DEPTH),
    expect: { poll: { timeout: 20_000 } },
    projects: [
      {
        extends: true,
        test: {
          name: 'node',
          // Loading the source again for each file would take longer than the tests. Many of them only wait.
          isolate: false,
          maxWorkers: availableParallelism() + 1,
          execArgv: ['--max-semi-space-size=64'],
          include: ['test/**/*.test.js'],
          exclude: ['test/{browser,redis,postgres,workerd,floods}/**'],
        },
      },
      { extends: true, test: { name: 'peers', include: ['bench/test/*.test.js'] } },
      { extends: true, test: { name: 'redis', include: ['test/redis/*.test.js'] } },
      { extends: true, test: { name: 'postgres', include: ['test/postgres/*.test.js'] } },
      { extends: true, test: { name: 'floods', include: ['test/floods/*.test.js'], testTimeout: 180_000 } },
      { extends: true, test: { name: 'workerd', include: ['test/workerd/*.test.js'] } },
      { extends: true, test: { name: 'browser', include: ['test/browser/*.test.js'], hookTimeout: 60_000 } },
    ],
  },
});
