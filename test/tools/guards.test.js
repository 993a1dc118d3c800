import { Subject } from 'rxjs';
import { defineTool, executeStep, parseReAct, runTools } from 'stepstream';
import { modelValidator } from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { expect, test, vi } from 'vitest';
import { act } from '../support/steps.js';
import { called } from '../support/tools.js';

const sensitiveTool = (execute, fields) =>
  defineTool({ name: 'pay', description: 'Pays', sensitive: true, execute, ...fields });
const confirm = () => true;

test.each([
  ['the allow list', { confirm, allow: ['other'] }, 'not allowed'],
  ['the length limit', { confirm, maxInputLength: 3 }, 'limit is 3'],
  ['the filter', { confirm, filter: () => 'No digits' }, 'No digits'],
  ['a filter that gives no verdict', { confirm, filter() {} }, 'refused'],
  [
    'a guard that throws',
    { confirm, validate: () => Promise.reject(new Error('down')) },
    'could not be checked',
  ],
  ['a second model', { confirm, validate: modelValidator(scriptedModel(['NO. Too much.'])) }, 'Too much.'],
  ['a declined confirmation', { confirm: async () => false }, 'not confirmed'],
  ['the lack of a confirm guard', {}, 'not confirmed'],
])('%s keeps the tool from starting', async (_name, guards, reason) => {
  const execute = vi.fn();
  const { error } = await called(sensitiveTool(execute), '{"input": "900"}', guards);
  expect(error).toMatchObject({ code: 'action_rejected', message: expect.stringContaining(reason) });
  expect(execute).not.toHaveBeenCalled();
});

test('guards that agree see the arguments and the context', async () => {
  const guards = {
    confirm: vi.fn(confirm),
    validate: modelValidator(scriptedModel(['Yes.'])),
    context: 'me',
  };
  const { observation } = await called(
    sensitiveTool((text) => text),
    '"9"',
    guards,
  );
  expect(observation).toBe('9');
  expect(guards.confirm.mock.calls[0][0]).toMatchObject({
    action: 'pay',
    input: '"9"',
    args: '9',
    context: 'me',
  });
});

test('a confirmation that comes after the action was cancelled starts nothing', async () => {
  const execute = vi.fn();
  let agree;
  const text = new Subject();
  text
    .pipe(
      parseReAct(),
      runTools([sensitiveTool(execute, { sideEffects: false })], {
        confirm: () => new Promise((resolve) => (agree = resolve)),
      }),
    )
    .subscribe();
  text.next(act('pay', '{}'));
  await expect.poll(() => agree).toBeDefined();
  text.next('\nFinal Answer: never mind');
  agree(true);
  await new Promise(setImmediate);
  expect(execute).not.toHaveBeenCalled();
});

test('executeStep, which has no guards, refuses a sensitive tool', async () => {
  await expect(executeStep(act('pay', '9'), [sensitiveTool(vi.fn())])).rejects.toThrow('needs confirmation');
});
