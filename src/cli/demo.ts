import type { Message, ModelRequest } from '../protocol/model.js';
import { documentSearch } from '../toolbox/document-search.js';
import type { SearchBackend } from '../toolbox/web-search.js';

export const DEMO_TASK = 'How many Eiffel Towers would reach the top of Mount Fuji?';

export function demoSearch(): SearchBackend {
  return documentSearch([
    { title: 'Mount Fuji', content: 'The summit of Mount Fuji is 3776 m above sea level.' },
    { title: 'Eiffel Tower', content: 'The Eiffel Tower is 330 m tall with its antennas.' },
  ]);
}

const FIND = 'Find both heights';
const DIVIDE = 'Divide the greater height by the smaller';
const STATE = 'State the result';

/** Like many real models, it writes on after the input, and then invents the observation. */
function act(thought: string, action: string, input: object): string {
  return `Thought: ${thought}\nAction: ${action}\nAction Input: ${JSON.stringify(input)}
I will wait for that result and then decide what to do next.\nObservation: (invented, and never read)`;
}

function answer(text: string): string {
  return `Thought: I have what I need.\nFinal Answer: ${text}`;
}

/** The figures come out of the real tools' results, wherever the conversation holds them. */
function factsIn(messages: Message[]): { heights: number[]; ratio: string | undefined } {
  const told = messages.flatMap(({ role, content }) => (role === 'user' ? content : [])).join('\n');
  const heights = [...told.matchAll(/(\d+) m\b/g)].map((match) => Number(match[1]));
  return { heights, ratio: /(?:Observation|Result): (\d+\.\d+)/.exec(told)?.[1] };
}

/** Plays each role of each agent for the demonstration task. */
export function demoScript({ messages }: ModelRequest): string {
  const system = messages[0]?.content ?? '';
  const task = messages[1]?.content ?? '';
  const { heights, ratio } = factsIn(messages);
  const conclusion = `About ${ratio} Eiffel Towers.`;

  if (system.startsWith('You are the planner')) return JSON.stringify([FIND, DIVIDE, STATE]);
  if (system.startsWith('You are the replanner'))
    return ratio ? `Final Answer: ${conclusion}` : JSON.stringify([DIVIDE, STATE]);
  if (system.startsWith('You are the judge'))
    return /Answer: About/.test(task) ? 'YES' : 'NO. The answer is a guess.';
  if (system.startsWith('You review'))
    return 'Do not guess. Look up both heights, then divide them with the calculator.';

  if (ratio) return answer(task.endsWith(DIVIDE) ? ratio : conclusion);
  if (!heights.length)
    return act('I need both heights.', 'web_search', { query: 'Mount Fuji and Eiffel Tower' });
  const [high, low] = [Math.max(...heights), Math.min(...heights)];
  if (task.endsWith(FIND)) return answer(`${high} m and ${low} m.`);
  return act('Now I divide one by the other.', 'calculator', { input: `roundTo(${high} / ${low}, 1)` });
}

/** For Reflexion: it guesses until a lesson tells it not to. */
export function hastyDemoScript(request: ModelRequest): string {
  const [system, task] = request.messages;
  const isFirstTry = !system?.content.startsWith('You ') && !task?.content.includes('Do not guess');
  return isFirstTry ? 'Thought: I can guess this.\nFinal Answer: Five or so.' : demoScript(request);
}
