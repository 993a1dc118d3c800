import { spawnSync } from 'node:child_process';
import { connect } from 'node:net';
import { connect as connectSecurely } from 'node:tls';
import { expect, test, vi } from 'vitest';
import { isLoopback } from './support/loopback-only.js';

// Each look-up here never answers, so nothing is sent even if the guard is broken.
test.each([connect, connectSecurely])(
  'a connection to another host is refused before its look-up',
  (open) => {
    const lookup = vi.fn();
    expect(() => open({ host: 'provider.invalid', port: 443, lookup })).toThrow('only to loopback');
    expect(lookup).not.toHaveBeenCalled();
  },
);

test('so is one from a process that a test starts', () => {
  const script = "net.connect({ host: 'provider.invalid', port: 443, lookup() {} })";
  const { stderr } = spawnSync(process.execPath, ['-e', script], { encoding: 'utf8' });
  expect(stderr).toContain('only to loopback');
});

test('loopback is told by the whole address', () => {
  const hosts = ['localhost', '127.0.0.1', '127.8.0.1', '::1', '128.0.0.1', '127.0.0.1.invalid', '::2'];
  expect(hosts.filter(isLoopback)).toEqual(['localhost', '127.0.0.1', '127.8.0.1', '::1']);
});
