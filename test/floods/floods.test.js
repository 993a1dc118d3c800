import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';

describe.each([
  ['chatHandler', 'ai-sdk'],
  ['chatHandler', 'stepstream'],
  ['toSSEResponse', 'ag-ui'],
])('in a heap of 256 MB, %s in %s', (sender, protocol) => {
  async function answer(flood) {
    const args = ['--max-old-space-size=256', 'test/floods/server.js', flood, protocol, sender];
    return JSON.parse((await promisify(execFile)(process.execPath, args)).stdout);
  }

  test.each(['text', 'reasoning'])('ends endless %s with an error', async (flood) => {
    const { end, errors } = await answer(flood);
    for (const told of [end, ...errors]) expect(told).toContain('The text is longer than maxLength');
    expect(errors).toHaveLength(1);
  });

  test('refuses an argument of 4 MB', async () => {
    const { end, saved } = await answer('argument');
    expect(end).toMatch(/The input has too many characters[^]*Done/);
    expect(saved).toBe(0);
  });

  test('ends a reply of 40,000 calls with an error, and runs none', async () => {
    const { end, saved, errors } = await answer('calls');
    for (const told of [end, ...errors]) expect(told).toContain('The reply has more than 4096 tool calls');
    expect([saved, errors.length]).toEqual([0, 1]);
  });
});
