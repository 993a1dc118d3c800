import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { lastValueFrom, tap } from 'rxjs';
import { fromResponse, parseReAct } from 'stepstream';
import { inFreshProcess, quantile, workerPath } from '../lib/measure.js';
import { figure, table } from '../lib/report.js';
import { stepOf } from '../lib/steps.js';
import { framesOf } from '../lib/wires.js';

const STREAMS = 1000;
const { tokens, value } = stepOf('action', 400);
const server = fork(workerPath('load-server'));
server.send({ frames: framesOf('OpenAI Chat', { text: tokens }), streams: STREAMS, pause: 100 });
const [port] = await once(server, 'message');
const delays = [];

async function readOne() {
  let arrivedAt;
  const stamp = (bytes, controller) => {
    arrivedAt = performance.now();
    controller.enqueue(bytes);
  };
  const { body } = await fetch(`http://127.0.0.1:${port}`);
  const events = fromResponse(new Response(body.pipeThrough(new TransformStream({ transform: stamp })))).pipe(
    parseReAct(),
  );
  const { step } = await lastValueFrom(
    events.pipe(tap(() => delays.push((performance.now() - arrivedAt) * 1000))),
  );
  assert.equal(step.action_input, value);
}

try {
  await Promise.all(Array.from({ length: STREAMS }, readOne));
} finally {
  server.kill();
}
table('Load', [
  {
    Measure: 'Heap for each of 10,000 open parsers',
    Result: `${figure(inFreshProcess('idle', [], ['--expose-gc']))} B`,
  },
  { Measure: 'Right steps from concurrent streams', Result: figure(STREAMS) },
  { Measure: 'From bytes to event, p50', Result: `${figure(quantile(delays, 0.5))} µs` },
  { Measure: 'From bytes to event, p99', Result: `${figure(quantile(delays, 0.99))} µs` },
]);
