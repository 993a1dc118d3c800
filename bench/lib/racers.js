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

const mapEntries = (tools, change) => Object.entries(tools).map(([name, tool]) => [name, change(name, tool)]);

export const RIVALS = Object.entries(PEERS).map(([name, peer]) => ({
  name,
  wires: peer.wires,
  alone: (wire, url, tools) => {
    const defined = mapEntries(tools, (toolName, execute) => peer.define(toolName, schema, execute));
    return peer.run({ wire, url, tools: peer.collect(defined) });
  },
  early: (wire, url, tools) => {
    const plain = mapEntries(tools, (_, execute) => ({
      inputSchema: schema,
      execute: (args) => execute(args),
    }));
    const early = earlyStart(Object.fromEntries(plain), { argumentsOnly: true });
    return peer.run({
      wire,
      url,
      fetch: early.fetch,
      tools: peer.collect(mapEntries(early.tools, peer.adopt)),
    });
  },
}));
