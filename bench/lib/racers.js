// Each racer streams one run against `url` with `tools`, a map from names to functions, and gives the answer.
import { PEERS } from './peers.js';
import { anthropic, defineTool, openaiChat } from 'stepstream';
import { earlyStart } from 'stepstream/adapters';
import { createAgent } from 'stepstream/agents';
import { z } from 'zod';

const schema = z.object({ query: z.string() });

export function ours(wire, url, tools) {
  const client = wire === 'Anthropic' ? anthropic : openaiChat;
  return createAgent({
    model: client({ model: 'bench-model', apiKey: 'none', baseUrl: `${url}/v1` }),
    tools: Object.entries(tools).map(([name, execute]) =>
      defineTool({ name, description: 'Looks something up.', schema, sideEffects: false, execute }),
    ),
  }).ask('Go');
}

function racerOf({ define, collect, run }, prepare) {
  return (wire, url, tools) => {
    const named = Object.entries(tools).map(([name, execute]) => [name, define(name, schema, execute)]);
    return run({ wire, url, ...prepare(collect(named)) });
  };
}

export const RIVALS = Object.entries(PEERS).map(([name, peer]) => ({
  name,
  wires: peer.wires,
  alone: racerOf(peer, (tools) => ({ tools })),
  early: racerOf(peer, earlyStart),
}));
