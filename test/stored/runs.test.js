import { readFileSync } from 'node:fs';
import { lastValueFrom } from 'rxjs';
import { describe, expect, test } from 'vitest';
import { agentFor, SCENARIOS } from './scenarios.js';

const stored = (name, release = 'e1ac507') =>
  JSON.parse(readFileSync(new URL(`${release}/${name}.json`, import.meta.url), 'utf8'));
const SIGNATURE = /\w+-signature|redacted-bytes/g;

/** What a request says, whichever way its calls are spelt. A provider's own body is kept whole, less its cache marks. */
function gistOf(messages) {
  const plain = JSON.parse(
    JSON.stringify(messages, (key, value) => (key === 'cache_control' ? undefined : value)),
  );
  if (plain[0].role !== 'system') return plain;
  return plain
    .slice(1)
    .map(({ role, content, toolCall, toolCalls = toolCall && [toolCall], parts, isError }) => ({
      role,
      content,
      isError,
      calls: toolCalls?.map(({ id, name, arguments: input }) => ({ id, name, input })),
      images: parts?.filter(({ type }) => type === 'image'),
    }));
}

const RECORDINGS = Object.entries(SCENARIOS).flatMap(([name, scenario]) => [
  ...(scenario.options?.maxRounds ? [] : [[name, 'e1ac507', scenario]]),
  [name, '6317b0a', scenario],
]);

describe.each(RECORDINGS)('%s of %s', (name, release, scenario) => {
  const { pause, saved } = stored(name, release);
  const { answer = 'Bought' } = scenario;

  test('a snapshot resumes to the request that its release made', async () => {
    const { agent, ran, asked } = agentFor(scenario, [answer]);
    const end = await lastValueFrom(agent.resume(pause.snapshot, pause.decisions));
    expect(ran).toEqual(pause.ran);
    expect(gistOf(asked[0])).toEqual(gistOf(pause.asked));
    expect(end.answer).toBe('Bought');
    expect(end.state.iteration).toBe(pause.snapshot.state.iteration + 1);
    expect(end.state.toolHistory.slice(0, pause.snapshot.state.toolHistory.length)).toEqual(
      pause.snapshot.state.toolHistory,
    );
  });

  test('saved messages go to the model as their release sent them', async () => {
    const { agent, asked } = agentFor(scenario, [answer]);
    await agent.ask(saved.messages);
    expect(gistOf(asked[0])).toEqual(gistOf(saved.asked));
  });
});

test.each(['anthropic', 'gemini'])('the stored requests to %s hold signed reasoning', (name) => {
  expect(JSON.stringify(stored(name).pause.asked).match(SIGNATURE)).toContain('second-signature');
});

test('a paused turn keeps its own reasoning, though older rounds are left out', async () => {
  const scenario = SCENARIOS['anthropic-latest-round'];
  const { pause } = stored('anthropic-latest-round');
  const { agent, asked } = agentFor(scenario, [scenario.answer]);
  await lastValueFrom(agent.resume(pause.snapshot, pause.decisions));
  expect(JSON.stringify(asked[0]).match(SIGNATURE)).toEqual(['second-signature', 'redacted-bytes']);
});

test('a snapshot with a narrowed allow resumes, and repeats no call', async () => {
  const { agent, ran, asked } = agentFor({}, ['Bought']);
  const end = await lastValueFrom(agent.resume(stored('native-calls.snapshot'), { call_2_2: true }));
  expect(ran).toEqual(['pay pay it', 'mail mail it']);
  expect(asked[0].slice(1).map(({ content }) => content)).toEqual([
    'Buy it',
    '',
    'look done',
    '',
    'look done',
    'pay done',
    'mail done',
  ]);
  expect(end).toMatchObject({ answer: 'Bought', state: { iteration: 3 } });
});
