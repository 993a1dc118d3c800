import type { ModelRequest } from 'stepstream';

const CARDS = {
  intro: 'Three sights, from the highest to the lowest.',
  cards: [
    { name: 'Mount Fuji', text: 'A volcano in Japan, which people climb by night to see the sun rise.' },
    { name: 'Angel Falls', text: 'A waterfall in Venezuela, which turns to mist before it lands.' },
    { name: 'Eiffel Tower', text: 'An iron tower in Paris, which was meant to stand for twenty years.' },
  ],
};

const FILES = `Here is a counter, in two files.

<file path="index.html">
<!doctype html>
<title>Counter</title>
<button>Clicked 0 times</button>
<script src="counter.js"></script>
</file>

<file path="counter.js">
const button = document.querySelector('button');
let count = 0;
button.onclick = () => {
  button.textContent = \`Clicked \${++count} times\`;
};
</file>

Open \`index.html\` in a browser.`;

export const FORMAT_SUGGESTIONS = [
  { title: 'Typed answer', question: 'Suggest three sights.', agent: 'cards' },
  { title: 'Tags', question: 'Write a page that counts clicks.', agent: 'files' },
] as const;

/** What the scripted model writes for the agents whose answers have a format. */
export function formatScript({ messages }: ModelRequest, agent: 'cards' | 'files'): string {
  const { question } = FORMAT_SUGGESTIONS.find((each) => each.agent === agent)!;
  const isKnown = messages.at(-1)?.content.toLowerCase().includes(question.slice(0, -1).toLowerCase());
  const limits = `I am a script, not a model. For this agent I know only “${question}”`;
  if (agent === 'files') return isKnown ? FILES : limits;
  return JSON.stringify(isKnown ? CARDS : { intro: limits, cards: [] });
}
