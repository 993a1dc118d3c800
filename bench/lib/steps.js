import { decodeGenerator, encode } from 'gpt-tokenizer';

// Capitals, quotes and line breaks are what make a label scanner look twice, so the prose has them.
const SENTENCES = [
  'The user wants to know how the two routes compare in winter.',
  'First I should check which trains run on the 24th, and what they cost.',
  'According to the timetable, the direct service takes 3 hours and 12 minutes.',
  'A change at Frankfurt would save about 18 euros, but it adds a risk of delay.\n',
  'That isn\'t certain, because the "saver" fare may already be sold out.',
  'If the first search finds nothing, I will try the regional operator instead.',
  'Both options leave enough time to reach the airport before the evening flight.\n\n',
];

export function prose(length) {
  let text = '';
  for (let i = 0; text.length < length; i++) text += SENTENCES[i % SENTENCES.length].replace(/\.$/, '. ');
  return text.slice(0, length).trim();
}

export const tokensOf = (text) => [...decodeGenerator(encode(text))];

/** A step of about `size` characters: half of it thought, and half an answer or a JSON input. */
export function stepOf(kind, size) {
  const body = prose(size / 2 - 20);
  const value = kind === 'answer' ? body : JSON.stringify({ query: body, limit: 5 });
  const ending = kind === 'answer' ? 'Final Answer:' : 'Action: search\nAction Input:';
  const tokens = tokensOf(`Thought: ${body}\n${ending} ${value}`);
  return { text: tokens.join(''), tokens, value };
}

export const WORKLOADS = ['answer', 'action'].flatMap((kind) =>
  Object.entries({ '400 B': 400, '4 kB': 4000, '40 kB': 40_000 }).map(([label, size]) => ({
    name: `${kind}, ${label}`,
    ...stepOf(kind, size),
  })),
);

export const valueOf = (step) => step.final_answer ?? step.action_input;
