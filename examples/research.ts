// A lead agent that hands each question to a researcher. Scripts play the models, so it needs no key.
import { setTimeout as sleep } from 'node:timers/promises';
import { defineTool, type RunEvent } from 'stepstream';
import { agentTool, compact, createAgent } from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';

const HEIGHTS: Record<string, number> = { Fuji: 3776, Etna: 3357, Teide: 3715 };

const readReport = defineTool({
  name: 'read_report',
  description: "Reads the survey of a mountain. The input is the mountain's name.",
  sideEffects: false,
  async *execute(name) {
    for (const page of [1, 2]) yield await sleep(100, `page ${page} of 2`);
    return `${name} is ${HEIGHTS[name]} m high.`;
  },
});

const calls = (name: string, ...inputs: string[]) => ({
  toolCalls: inputs.map((input) => ({ name, arguments: JSON.stringify({ input }) })),
});

const researcher = createAgent({
  model: scriptedModel(({ messages }) => {
    const { role, content } = messages.at(-1)!;
    return role === 'user' ? calls('read_report', content) : `${content} ${'The survey agrees. '.repeat(20)}`;
  }),
  tools: [readReport],
});

const lead = createAgent({
  model: scriptedModel(
    [calls('researcher', 'Fuji', 'Etna'), calls('researcher', 'Teide'), 'Fuji is the highest.'],
    {
      tokensPerSecond: 100,
    },
  ),
  tools: [
    agentTool(researcher, { name: 'researcher', description: 'Studies one mountain.', sideEffects: false }),
  ],
  beforeStep: [
    compact({ model: scriptedModel(['Fuji is 3776 m high, and Etna 3357 m.']), maxTokens: 300 }),
    ({ messages }) => console.log(`request of ${messages.length} messages`),
  ],
});

function show(event: RunEvent, indent = ''): void {
  if (event.type === 'childEvent') show(event.event, `${indent}  ${event.id} `);
  else if (event.type === 'toolStart') console.log(`${indent}started ${event.action} ${event.input}`);
  else if (event.type === 'toolProgress') console.log(`${indent}${String(event.data)}`);
  else if (event.type === 'runEnd' && !indent)
    console.log(`${event.answer} (${event.state.usage.outputTokens} tokens written by all)`);
}

await lead.run('Which is the highest: Fuji, Etna or Teide?').forEach((event) => show(event));
