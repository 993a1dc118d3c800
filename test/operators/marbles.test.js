import { map, Observable, take } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { answerText, parseReAct, parseStep, runTools, settle, snapshots, thoughtText } from 'stepstream';
import { expect, test } from 'vitest';

const CHUNKS = {
  a: 'Thought: hm',
  b: '\nAction: go\n',
  c: 'Action Input: {}',
  d: '\nFinal Answer: 4',
  e: '2',
};
const LETTERS = {
  thoughtDelta: 't',
  actionStart: 'n',
  actionInputDelta: 'i',
  actionReady: 'r',
  actionCancelled: 'x',
  answerDelta: 'a',
  finalAnswer: 'f',
  settled: 's',
  toolStart: 'g',
  toolResult: 'o',
  toolError: 'e',
};
const letters = () => map((event) => LETTERS[event.type]);
const go = () => 'ok';
const write = Object.assign(() => 'ok', { sideEffects: true });
const stepOf = (keys) =>
  parseStep(
    keys
      .split('')
      .map((key) => CHUNKS[key])
      .join(''),
  );

// prettier-ignore
test.each([
  { name: 'events fire in the frame that decides them', operators: [parseReAct(), letters()],
    source: '-a-b-c----|', lifetime: '^---------!',
    output: '-t-n-(ir)-(s|)' },
  { name: 'until action unsubscribes early', operators: [parseReAct({ until: 'action' }), letters()],
    source: '-b-c-d-|', lifetime: '^--!',
    output: '-n-(irs|)' },
  { name: 'an empty source settles', operators: [parseReAct(), letters()],
    source: '--|', lifetime: '^-!',
    output: '--(s|)' },
  { name: 'an error passes through with no settled', operators: [parseReAct(), runTools({ go }), letters()],
    source: '-a-b-#', lifetime: '^----!',
    output: '-t-n-#' },
  { name: 'unsubscribing reaches the source', operators: [parseReAct(), runTools({ go }), letters()],
    source: '-a-b-c-|', lifetime: '^-!', leave: '--!',
    output: '-t' },
  { name: 'a tool that only reads starts at actionReady', operators: [parseReAct(), runTools({ go }, { sideEffects: false }), letters()],
    source: '-b-c------|', lifetime: '^---------!',
    output: '-n-(irg)--s' },
  { name: 'a tool with side effects waits for settled', operators: [parseReAct(), runTools({ go: write }), letters()],
    source: '-b-c----|', lifetime: '^-------!',
    output: '-n-(ir)-(sg)' },
  { name: 'an answer keeps a tool with side effects from running', operators: [parseReAct(), runTools({ go: write }), letters()],
    source: '-b-c----d----|', lifetime: '^------------!',
    output: '-n-(ir)-(xa)-(fs|)' },
  { name: 'settle gives the step once', operators: [parseReAct(), settle()], values: { s: stepOf('ade') },
    source: '-a-d-e-|', lifetime: '^------!',
    output: '-------(s|)' },
  { name: 'answerText', operators: [parseReAct(), answerText()],
    source: '-a-d-e-|', lifetime: '^------!',
    output: '---4-2-|' },
  { name: 'thoughtText', operators: [parseReAct(), thoughtText()], values: { t: 'hm' },
    source: '-a-d-|', lifetime: '^----!',
    output: '-t---|' },
  { name: 'snapshots', operators: [parseReAct(), snapshots()], values: { t: stepOf('a'), n: stepOf('ab') },
    source: '-a-b-|', lifetime: '^----!',
    output: '-t-n-(n|)' },
])('$name', ({ operators, source, lifetime, leave, output, values }) => {
  new TestScheduler((actual, expected) => expect(actual).toEqual(expected)).run((marbles) => {
    const chunks = marbles.cold(source, CHUNKS);
    const events = chunks.pipe(...operators);
    // Two subscriptions, since state must belong to each.
    marbles.expectObservable(events, leave).toBe(output, values);
    marbles.expectObservable(events, leave).toBe(output, values);
    marbles.expectSubscriptions(chunks.subscriptions).toBe([lifetime, lifetime]);
  });
});

test.each([
  ['take', [parseReAct(), runTools({}), take(1)]],
  ['until', [parseReAct({ until: 'action' }), runTools({ go })]],
])('a synchronous source is stopped by %s', (_name, operators) => {
  let pushes = 0;
  const source = new Observable((subscriber) => {
    for (; pushes < 100 && !subscriber.closed; pushes++) subscriber.next('Action: go(x)\n');
  });
  source.pipe(...operators).subscribe();
  expect(pushes).toBe(1);
});
