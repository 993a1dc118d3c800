import { concat, of } from 'rxjs';
import { parseReAct, snapshots } from 'stepstream';
import { expect, test } from 'vitest';
import { collect } from '../support/replies.js';

test('each step starts from nothing', async () => {
  const steps = ['Thought: one\nAction: go(x)', 'Thought: two\nFinal Answer: 4'].map((text) =>
    of(text).pipe(parseReAct()),
  );
  const { events } = await collect(concat(...steps).pipe(snapshots()));
  expect(events.find(({ thought }) => thought.includes('two'))).toEqual({
    thought: 'two',
    action: null,
    action_input: null,
    final_answer: null,
    is_final: false,
  });
});
