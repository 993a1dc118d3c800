import { defineTool } from 'stepstream';
import { createReActAgent } from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { ofType, ran } from './steps.js';

/** What tools named `names` receive in one step of an agent that is told `tokens`, and what the model hears back. */
export async function receivedFrom(tokens, names, settings, dialect) {
  const received = [];
  const execute = (value) => String(received.push(value));
  const tools = names.map((name) =>
    defineTool({ name, description: 'Records its input.', sideEffects: false, execute, ...settings }),
  );
  const model = scriptedModel([{ text: tokens }], { ignoreStop: true });
  const { events } = await ran(createReActAgent({ model, tools, maxSteps: 1, dialect }));
  return { received, events, complaint: ofType(events, 'recovery')[0]?.message };
}
