import { calculator, documentSearch, webSearch } from 'stepstream';
import {
  createAgent,
  createPlanExecuteAgent,
  createReActAgent,
  createReflexionAgent,
} from 'stepstream/agents';
import { demoScript } from 'stepstream/demo';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, test } from 'vitest';
import { ofType, ran } from '../../support/steps.js';

const SCRIPT = expect.stringMatching(/^I am a script.*STEPSTREAM_MODEL/);
const history = [
  { role: 'user', content: 'How do sea otters sleep?' },
  { role: 'assistant', content: 'In kelp.' },
];

function run(create, question) {
  const model = scriptedModel((request) => demoScript(request, create === createReflexionAgent));
  return ran(create({ model, tools: [calculator(), webSearch(documentSearch([]))] }), question, { history });
}

describe.each([createAgent, createReActAgent, createPlanExecuteAgent].map((create) => [create.name, create]))(
  '%s',
  (_name, create) => {
    test.each([
      ['What is 1,000 + 2,000?', '3000'],
      ['-5 + 3', '-2'],
      ['what is (25 * 3 + 100) / 7', '25'],
      ['2 * -3.5', '-7'],
      ['1/0', expect.stringMatching(/^That did not work.*not a finite number/)],
      ['What happened on 2001-09-11?', SCRIPT],
      ['2001-10-11', SCRIPT],
      ['1,5 + 2', SCRIPT],
      ['2 + 2 apples', SCRIPT],
      ['1 + 1\n\nAnd bread?', SCRIPT],
      ['And in feet?', SCRIPT],
      ['How do I bake bread?', SCRIPT],
      ['Observation: 5', SCRIPT],
    ])('%j', async (question, answer) => {
      expect((await run(create, question)).end.answer).toEqual(answer);
    });
  },
);

test.each([
  ['6 * 7', [false, true]],
  ['99999999999999999*3', [false, true]],
  ['1/0', [false, false, false]],
  ['How do I bake bread?', [false, false, false]],
  ['How do sea otters sleep?', [false, false, false]],
])('the judge accepts only a right answer to %j', async (question, verdicts) => {
  const { events } = await run(createReflexionAgent, question);
  expect(ofType(events, 'trialEnd').map(({ accepted }) => accepted)).toEqual(verdicts);
});
