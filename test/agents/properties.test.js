import fc from 'fast-check';
import { concatMap, from, tap } from 'rxjs';
import { defineTool } from 'stepstream';
import { clientTool } from 'stepstream/adapters';
import { describe, expect, test } from 'vitest';
import { AGENTS, stored } from '../support/agents.js';
import { call, finish } from '../support/calls.js';
import { randomRuns } from '../support/depth.js';
import { collect } from '../support/replies.js';

const numRuns = randomRuns(30);
const KINDS = {
  read: { sideEffects: false },
  readSecret: { sideEffects: false, sensitive: true },
  write: {},
  pay: { sensitive: true },
};

const calls = fc.array(
  fc.record({
    name: fc.constantFrom(...Object.keys(KINDS), 'read', 'write', 'client', 'unknown'),
    ticks: fc.nat(6),
    fails: fc.nat(7).map((n) => n === 0),
    isApproved: fc.nat(4).map((n) => n > 0),
  }),
  { minLength: 1, maxLength: 5 },
);
const replies = fc.array(
  fc.record({ calls, ending: fc.constantFrom('stop', 'stop', 'stop', 'stop', 'length', 'error') }),
  { maxLength: 3 },
);

async function wait(ticks) {
  for (let tick = 0; tick < ticks; tick++) await Promise.resolve();
}

/** Plays the replies through every pause, each time with a new agent. The run is aborted at event number `abortAt`. */
async function play(create, script, abortAt) {
  const log = [];
  const planOf = (json) => {
    const { reply, index } = JSON.parse(json);
    return { ...script[reply].calls[index], reply, index };
  };
  const execute = async (json, { progress }) => {
    const plan = planOf(json);
    log.push({ ...plan, type: 'start' });
    await wait(plan.ticks * 5);
    progress('nearly');
    log.push({ ...plan, type: 'end' });
    if (plan.fails) throw new Error('Down');
    return `done ${json}`;
  };
  const tools = Object.entries(KINDS).map(([name, fields]) =>
    defineTool({ name, description: '', retries: 0, ...fields, execute }),
  );
  tools.push(clientTool({ name: 'client', description: '' }));
  let requests = 0;
  const model = () => {
    const reply = requests++;
    if (reply >= script.length) return ['Done'];
    const chunks = script[reply].calls.map(({ name }, index) =>
      call(index, name, JSON.stringify({ reply, index })),
    );
    const paced = async (chunk) => {
      await wait(3);
      if (chunk.reason === 'error') throw new Error('Lost');
      return chunk;
    };
    return from([...chunks, finish(script[reply].ending)]).pipe(concatMap(paced));
  };
  const agent = () => create({ model, tools, maxToolFailures: 9, maxRecoveries: 9 });

  const controller = new AbortController();
  const { signal } = controller;
  const messages = [];
  let seen = 0;
  for (let run = agent().run('Go', { signal }); ;) {
    const { events, error } = await collect(run.pipe(tap(() => ++seen === abortAt && controller.abort())));
    const end = error ?? events.at(-1);
    messages.push(...end.messages);
    if (!end.snapshot) return { log, messages, end, ended: log.length };
    const decisionOn = ({ input, runsOnClient }) =>
      planOf(input).isApproved && (!runsOnClient || { result: 'done' });
    const decisions = Object.fromEntries(end.pending.map((pending) => [pending.id, decisionOn(pending)]));
    run = agent().resume(stored(end.snapshot), decisions, { signal });
  }
}

describe.each(AGENTS)('%s, with any calls, failures, pauses and abort,', (_name, create) => {
  test('runs each side effect at most once, in order and as allowed, and leaves a true record', async () => {
    const property = fc.asyncProperty(replies, fc.nat(120), async (script, abortAt) => {
      const { log, messages, end, ended } = await play(create, script, abortAt);
      await wait(100);
      expect(end.outcome ?? end.message, 'the ending').toMatch(/answered|aborted|Lost/);
      expect(
        log.slice(ended).filter(({ type }) => type === 'start'),
        'starts after the end',
      ).toEqual([]);
      const starts = log.filter(({ type }) => type === 'start');
      expect(new Set(starts.map(({ reply, index }) => `${reply} ${index}`)).size, 'calls that ran').toBe(
        starts.length,
      );
      expect(
        starts.filter(({ name, isApproved }) => KINDS[name].sensitive && !isApproved),
        'unapproved',
      ).toEqual([]);

      const made = messages.flatMap(({ toolCalls = [] }) => toolCalls);
      const results = messages.filter(({ role }) => role === 'tool');
      expect(
        results.map(({ toolCall }) => toolCall),
        'a result for each call',
      ).toEqual(made);
      for (const effect of starts.filter(({ name }) => name === 'write' || name === 'pay')) {
        const { reply, index } = effect;
        const resultOf = (at) =>
          results.find(({ toolCall }) => toolCall.arguments === JSON.stringify({ reply, index: at }));
        expect(script[reply].ending, 'the reply of a side effect').toBe('stop');
        expect(resultOf(index).content, 'its record').toMatch(/^done|Down|may have happened/);
        for (let at = 0; at < index; at++) expect(resultOf(at).isError, 'an earlier call').toBeUndefined();
        const before = log.slice(0, log.indexOf(effect)).filter((entry) => entry.reply === reply);
        expect(
          before.filter((entry) => entry.index > index),
          'later calls before it',
        ).toEqual([]);
        expect(before.filter(({ type }) => type === 'end').length * 2, 'calls beside it').toBe(before.length);
      }
    });
    await fc.assert(property, { numRuns });
  });
});
