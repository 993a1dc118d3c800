import { setTimeout } from 'node:timers/promises';
import { documentSearch, type ModelRequest, type SearchBackend } from 'stepstream';

const NOTES = documentSearch([
  {
    title: 'Sea otters',
    content: 'Sea otters wrap themselves in kelp so that they do not drift while they sleep.',
  },
  { title: 'Mount Fuji', content: "At 3,776 m, Mount Fuji ranks as Japan's highest mountain." },
  {
    title: 'Server-sent events',
    content: 'Server-sent events stream text from server to browser over one HTTP response.',
  },
]);
const PLAN = ['Gather the facts', 'Check them against the question', 'Put the answer into words'];
const LESSON = 'I guessed. Next time I will use a tool first.';

/** As slow as a real search, so that the timeline has something to show. */
export const slowSearch: SearchBackend = async (query, options) => {
  await setTimeout(500, undefined, { signal: options.signal });
  return NOTES(query, options);
};

function useTool(question: string): string {
  const sum = /[\d(][\d\s.()]*[-+*/^][\d\s.()+*/^-]*[\d)]/.exec(question.slice(0, 200))?.[0];
  const [thought, action, input] = sum
    ? ['This is arithmetic, so I will not do it in my head.', 'calculator', { input: sum }]
    : ['I should look this up before I answer.', 'web_search', { query: question }];
  // Real models often write on after the input. That is the time that an early start wins.
  return `Thought: ${thought}\nAction: ${action}\nAction Input: ${JSON.stringify(input)}
Once that comes back, I will read it with care and see whether it answers the question in full.`;
}

function conclude(observation: string): string {
  const found = observation.replace('Observation: ', '').split('\n').at(-1);
  const answer =
    found === 'No results.' ? 'My notes cover only sea otters, Mount Fuji and server-sent events.' : found;
  return `Thought: That settles it.\nFinal Answer: ${answer}`;
}

/** Plays each role of each agent by rule. If `isHasty`, it guesses until it has learned its lesson. */
export function reply({ messages }: ModelRequest, isHasty: boolean): string {
  const system = messages[0]?.content ?? '';
  const last = messages.at(-1)?.content ?? '';
  const result = /^Result: (.*)$/m.exec(last)?.[1];

  if (system.startsWith('You are the planner')) return JSON.stringify(PLAN);
  if (system.startsWith('You are the replanner')) {
    const remaining = last.slice(last.lastIndexOf('['));
    return remaining === '[]' ? `Final Answer: ${result}` : remaining;
  }
  if (system.startsWith('You are the judge'))
    return last.endsWith('a guess.') ? 'NO. A guess is not an answer.' : 'YES';
  if (system.startsWith('You review')) return LESSON;

  if (last.startsWith('Observation: ')) return conclude(last);
  if (result) return `Final Answer: ${last.endsWith(PLAN[1]!) ? 'They fit.' : result}`;
  if (isHasty && !last.includes(LESSON))
    return 'Thought: This looks easy.\nFinal Answer: Probably seven, at a guess.';
  return useTool(last.replace('Overall task: ', '').split('\n', 1)[0]!);
}
