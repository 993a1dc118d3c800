// Checks two clients and a dialect against a running llama-server: node scripts/check-llama-server.js http://127.0.0.1:PORT
// A grammar forces each reply, so any model will do. This checks the wire, not a model's judgement.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { firstValueFrom, skip } from 'rxjs';
import { calculator, openaiChat, openaiResponses, parseReAct, runTools } from 'stepstream';
import { createAgent } from 'stepstream/agents';
import { hermes } from 'stepstream/dialects';
import { typesOf } from '../test/support/events.js';
import { collect, summarise } from '../test/support/replies.js';

const [address] = process.argv.slice(2);
if (!address) throw new Error('Usage: node scripts/check-llama-server.js http://127.0.0.1:PORT');

const ACTION = 'Thought: Look.\nAction: go\nAction Input: {"q": "otters"}';
const RUN_ON = `${ACTION}\nI will wait for it.\nObservation: invented\nFinal Answer: invented`;
const exactly = (text) => `root ::= ${JSON.stringify(text)}`;
const slots = async () => (await fetch(`${address}/slots`)).json();

for (const [client, limit] of [
  [openaiChat, 'max_tokens'],
  [openaiResponses, 'max_output_tokens'],
]) {
  const ask = (body, stop, content = 'Go') =>
    client({ model: 'any', baseUrl: `${address}/v1`, body })({
      messages: [{ role: 'user', content }],
      stop,
    });

  await describe(client.name, async () => {
    await test('the tool ends before the reply does', async () => {
      const { events, error } = await collect(
        ask({ grammar: exactly(`${ACTION} and a long tail`) }).pipe(
          parseReAct(),
          runTools({ go: () => 'ok' }, { sideEffects: false }),
        ),
      );
      assert.ifError(error);
      assert.deepEqual(typesOf(events).slice(-3), ['toolStart', 'toolResult', 'settled']);
    });

    await test('a stop sequence is honoured where the API has one', async () => {
      const { text } = await summarise(ask({ grammar: exactly(RUN_ON) }, ['\nObservation:']));
      assert.equal(text, client === openaiChat ? RUN_ON.split('\nObservation:')[0] : RUN_ON);
    });

    await test('until ends the step without one', async () => {
      const { events } = await collect(
        ask({ grammar: exactly(RUN_ON) }).pipe(parseReAct({ until: 'observation' })),
      );
      assert.equal(events.at(-1).step.action, 'go');
    });

    await test('no tool starts on an input cut by the token limit', async () => {
      const reply = ask({ grammar: exactly(`Action: go\nAction Input: ${'half '.repeat(40)}`), [limit]: 40 });
      const { events, error } = await collect(
        reply.pipe(parseReAct(), runTools({ go: () => 'ok' }, { sideEffects: false })),
      );
      assert.ok(!typesOf(events).includes('toolStart'));
      assert.equal(error?.code, 'token_limit');
    });

    await test('a reply that fills the context is cut, and a request that does is refused', async () => {
      const { finish } = await summarise(ask({ grammar: exactly('a') }));
      const room = (await slots())[0].n_ctx - finish.usage.inputTokens;
      const askWith = (length) => summarise(ask({ grammar: 'root ::= "a" root' }, [], 'x'.repeat(length)));
      assert.equal((await askWith(room - 20)).finish?.reason, 'length');
      assert.equal((await askWith(room + 20)).error?.code, 'context_full');
    });

    await test('unsubscribing stops the generation', async () => {
      await firstValueFrom(ask({ grammar: 'root ::= "a" root', [limit]: 8000 }).pipe(skip(5)));
      while ((await slots()).some((slot) => slot.is_processing)) await setTimeout(20);
      const latest = (await slots())
        .filter((slot) => 'id_task' in slot)
        .toSorted((a, b) => b.id_task - a.id_task)[0];
      const { n_decoded: generated } = [latest.next_token].flat()[0];
      assert.ok(generated < 4000, `${generated} tokens were generated`);
    });
  });
}

await test('an agent runs on a dialect alone, with the tools and their results in the prompt', async () => {
  const callOf = (input) =>
    `<tool_call>\n${JSON.stringify({ name: 'calculator', arguments: { input } })}\n</tool_call>`;
  const replies = [`${callOf('6 * 7')}\n${callOf('2 + 3')}`, 'They are 42 and 5.'];
  const requests = [];
  const model = (request) => {
    const body = { grammar: exactly(replies[requests.push(request) - 1]) };
    return openaiChat({ model: 'any', baseUrl: `${address}/v1`, body })(request);
  };
  const agent = createAgent({ model, tools: [calculator()], dialect: hermes(), nativeTools: false });
  const { events, error } = await collect(agent.run('Work them out.'));
  assert.ifError(error);
  const types = typesOf(events);
  assert.ok(
    types.indexOf('toolResult') < types.lastIndexOf('actionReady'),
    'The first tool ends as the second is written',
  );
  assert.equal(events.at(-1).answer, replies[1]);
  assert.equal(requests[1].tools, undefined);
  assert.match(requests[1].messages.at(-1).content, /<tool_response>[^]*42[^]*<tool_response>[^]*5/);
});
