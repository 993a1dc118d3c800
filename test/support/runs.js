import { concat, of, throwError } from 'rxjs';
import { parseReAct, runTools, StepstreamError } from 'stepstream';
import {
  createAgent,
  createPlanExecuteAgent,
  createReActAgent,
  createReflexionAgent,
} from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { calling } from './calls.js';
import { endlessTool } from './steps.js';

// Whatever is a thought says PONDER, and whatever concerns a tool says GADGET.
const use = (input, name = 'GADGET') => `Thought: PONDER\nAction: ${name}\nAction Input: ${input}`;
const finish = (text) => `Thought: PONDER\nFinal Answer: ${text}`;
const tools = {
  GADGET: () => 'GADGET output',
  GADGET_broken: () => Promise.reject(new Error('GADGET broke sk-abcdefgh1234')),
};
const step = (...chunks) => concat(...chunks).pipe(parseReAct(), runTools({ GADGET: endlessTool() }));
const oneToken = (text) => ({ text: [text] });

/** Streams of events that between them take every path of an encoder. Each answer is "Otters swim". */
export const RUNS = {
  react() {
    const script = [
      { reasoning: 'PONDER', text: use('GADGET "in"') },
      use('{"n": 1}', 'GADGET_broken'),
      'PONDER',
      finish('Otters swim'),
    ];
    return createReActAgent({ model: scriptedModel(script), tools }).run('A task');
  },
  'several calls'() {
    const script = [{ reasoning: 'PONDER', ...calling('GADGET', 'GADGET_broken', 'GADGET') }, 'Otters swim'];
    return createAgent({ model: scriptedModel(script), tools, sideEffects: false }).run('A task');
  },
  plan() {
    const script = [
      oneToken('["PONDER a"]'),
      use('GADGET'),
      finish('PONDER'),
      '["PONDER b"]',
      finish('PONDER'),
      'Final Answer: Otters swim',
    ];
    return createPlanExecuteAgent({ model: scriptedModel(script), tools }).run('A task');
  },
  reflexion() {
    const model = scriptedModel([finish('Otters fly'), 'PONDER lesson', finish('Otters swim')]);
    return createReflexionAgent({ model, verify: (text) => text.endsWith('swim') || 'PONDER' }).run('A task');
  },
  'cancelled while running': () => step(of(use('{}'), '\nFinal Answer: Otters swim')),
  'cancelled while written': () => step(of(use('GADGET'), '\nFinal Answer: Otters swim')),
};

export const failedRun = (error = new StepstreamError('timeout', 'Too slow')) =>
  step(
    of(use('{"a":')),
    throwError(() => error),
  );
