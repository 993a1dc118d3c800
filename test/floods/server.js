// node server.js FLOOD PROTOCOL SENDER
// Answers one message with a provider whose first reply is too large. Prints the client's last frames, and the errors reported.
import { defineTool, openaiChat, toSSEResponse } from 'stepstream';
import { createAgent } from 'stepstream/agents';
import { chatHandler } from 'stepstream/server';
import { POSTS } from '../stored/payments.js';
import { chatDelta, chatEnd, chatText } from '../support/wire.js';

const KEPT = 4000;

const callDelta = (index, json, name) =>
  chatDelta({ tool_calls: [{ index, id: name && `c${index}`, function: { name, arguments: json } }] });

/** Each gives the reads of one reply, whose tokens have four characters. Those of the endless ones take two bytes each. */
const FLOODS = {
  *text() {
    for (;;) yield chatText('漢字かな').repeat(64);
  },
  *reasoning() {
    for (;;) yield chatDelta({ reasoning_content: '漢字かな' }).repeat(64);
  },
  *argument() {
    yield callDelta(0, '{"input": "', 'save');
    for (let length = 0; length < 4_000_000; length += 256) yield callDelta(0, 'so, ').repeat(64);
    yield callDelta(0, '"}') + chatEnd('tool_calls');
  },
  *calls() {
    for (let index = 0; index < 40_000; index++) yield callDelta(index, `{"input": "${index}"}`, 'save');
    yield chatEnd('tool_calls');
  },
};

const [flood, protocol, sender] = process.argv.slice(2);
let requests = 0;
async function fetch() {
  if (++requests > 1) return new Response(chatText('Done') + chatEnd());
  const reads = FLOODS[flood]();
  const give = (sink, { done, value }) => (done ? sink.close() : sink.enqueue(Buffer.from(value)));
  const pull = (sink) => new Promise(setImmediate).then(() => give(sink, reads.next()));
  return new Response(new ReadableStream({ pull }));
}

let saved = 0;
const errors = [];
const agent = createAgent({
  model: openaiChat({ model: 'm', baseUrl: 'http://127.0.0.1:1', fetch }),
  tools: [defineTool({ name: 'save', description: '', execute: () => ++saved })],
});
const options = { protocol, onError: ({ message }) => errors.push(message) };
const post = new Request('http://127.0.0.1/', {
  method: 'POST',
  body: JSON.stringify(POSTS[protocol]('m', 'Go')),
});
const { body } =
  sender === 'chatHandler'
    ? await chatHandler({ agent, owner: () => 'ann', ...options })(post)
    : toSSEResponse(agent.run('Go'), options);
let end = '';
for await (const bytes of body) end = (end + Buffer.from(bytes.subarray(-KEPT)).toString()).slice(-KEPT);
console.log(JSON.stringify({ end, errors, saved }));
