// Checks the decoders against a folder of recordings and its index.json, and usage and ids where that has them: node scripts/check-streams.js FOLDER
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { from } from 'rxjs';
import { fromResponse } from 'stepstream';
import { randomPieces } from '../test/support/events.js';
import { collect, responseOf, summarise } from '../test/support/replies.js';

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Usage: node scripts/check-streams.js FOLDER');

function decodeCalls(calls) {
  return calls.map(({ name, arguments: text }) => {
    try {
      return { name, arguments: JSON.parse(text || '{}') };
    } catch {
      return { name, arguments: text };
    }
  });
}

function expectedReason({ finish, refusal, blockReason, toolCalls }) {
  if (refusal || blockReason || finish === 'refusal') return 'filtered';
  if (/length|max_/i.test(finish)) return 'length';
  return toolCalls.length ? 'toolCall' : 'stop';
}

async function read(pieces, options) {
  const { events, error } = await collect(fromResponse(responseOf(pieces), options));
  const ids = events.filter(({ type, name }) => type === 'toolCall' && name).map(({ id }) => id);
  const kept = JSON.stringify(events.map(({ data, signature }) => [data, signature]));
  return { ...(await summarise(from(events))), error, ids, kept };
}

function compare(reply, expected) {
  assert.equal(reply.text, expected.text);
  assert.equal(reply.reasoning, expected.reasoning);
  assert.deepEqual(decodeCalls(reply.toolCalls), decodeCalls(expected.toolCalls));
  if (expected.error) {
    assert.equal(reply.error?.code, 'provider_error');
    assert.ok(reply.error.message.includes(expected.error), reply.error.message);
    assert.equal(reply.finish, undefined);
    return;
  }
  assert.ifError(reply.error);
  assert.equal(reply.finish.reason, expectedReason(expected));
  assert.equal(reply.finish.providerReason, expected.finish ?? expected.blockReason);
  for (const [index, { id }] of expected.toolCalls.entries()) if (id) assert.equal(reply.ids[index], id);
  if (expected.usage) {
    const known = Object.entries(expected.usage).filter(
      ([name, count]) => name !== 'totalTokens' && (count || /putTokens/.test(name)),
    );
    assert.deepEqual(reply.finish.usage, Object.fromEntries(known));
  }
  for (const secret of expected.opaque ?? [])
    assert.ok(reply.kept.includes(secret), `${secret.slice(0, 20)} was not kept`);
  if (expected.refusal) assert.equal(reply.finish.refusal, expected.refusal);
}

const index = JSON.parse(readFileSync(join(folder, 'index.json'), 'utf8'));
let failed = 0;
for (const expected of index) {
  const bytes = new Uint8Array(readFileSync(join(folder, expected.file)));
  const cuts = [[bytes], randomPieces(bytes, 0, 1), randomPieces(bytes, 1, 20), randomPieces(bytes, 2, 700)];
  try {
    for (const pieces of cuts) compare(await read(pieces), expected);
    compare(await read([bytes], { provider: expected.provider }), expected);
  } catch (error) {
    failed++;
    console.error(`${expected.file}: ${error.message}`);
  }
}
console.log(`recordings: ${index.length - failed} passed, ${failed} failed`);
if (failed || !index.length) process.exitCode = 1;
