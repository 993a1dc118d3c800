// A feature is a short text that states one fact about a conversation, and whose weight is learned. None may hold a value.
import type { Budget, ConversationWindow, PlacedSource } from './conversation-window.js';
import type { Rule } from './rules.js';
import type { Choice } from './softmax-model.js';
import { type Source, stemsOf } from './source.js';

const MAX_WORDS = 32;

/** Words that tell whether someone wants a thing looked up. Any other that the user writes might be a value. */
// prettier-ignore
const COMMON_WORDS = [
  'check', 'look', 'find', 'search', 'show', 'option', 'availab', 'other', 'instead', 'change', 'cancel', 'add', 'status',
  'what', 'which', 'where', 'when', 'how', 'can you', 'could', 'like to', 'want', 'need', 'prefer', 'remember',
  'yes', 'thank', 'proceed', 'go ahead', 'confirm', 'sorry', 'help',
];

/** A value that an argument may have. */
export interface Option {
  value: unknown;
  text: string;
  /** It would only repeat a call. */
  isRepeat: boolean;
  /** Where it stands. */
  places: { source: PlacedSource; rule: Rule }[];
  /** Those that mean the same for any argument. */
  features: string[];
  /** Those of each rule that gave it. */
  ruleFeatures: Choice['features'];
}

/** 0, 1, 2, 3 to 4, 5 to 8, and more. */
export function bucketOf(count: number): number {
  return count < 3 ? count : Math.min(5, Math.ceil(Math.log2(count)) + 1);
}

function announcementIn({ said }: ConversationWindow): string {
  return said.assistant[0]?.slice(-150) ?? '';
}

function lastSaid(texts: string[], words: string[], budget: Budget): string {
  for (const { length } of texts) budget.steps -= (words.length * (length + 100)) / 4000;
  const at = texts.findIndex((text) => words.some((word) => text.includes(word)));
  return at < 0 ? 'never' : at === 0 ? 'now' : 'before';
}

/** Who has spoken of a value, or of what stands beside it, as a thing's name does beside its id. */
export function mentionFeatures(
  text: string,
  { fields }: Source,
  { said, stage, budget }: ConversationWindow,
): string[] {
  const own = [text.toLowerCase().replace(/^#/, '')];
  const beside = [...fields.values()]
    .filter((other) => other.length > 3 && other !== text)
    .map((other) => other.slice(other.lastIndexOf(' ') + 1).toLowerCase());
  const features = [
    `told ${lastSaid(said.user, own, budget)}`,
    `said ${lastSaid(said.assistant, own, budget)} ${stage}`,
  ];
  return beside.length ? [...features, `beside ${lastSaid(said.user, beside, budget)}`] : features;
}

/** Whether two of a call's values stand together in one source, and as which of its fields. */
export function pairFeatures(first: Option, second: Option, { said, stage }: ConversationWindow): string[] {
  const features = new Set<string>();
  for (const { source, rule } of first.places) {
    const other = second.places.find((place) => place.source === source);
    const isOfThisReply = stage === 'calling' && source.age === 0;
    if (other) features.add(`from ${rule[0]} ${rule[1]} ${rule[2]} ${other.rule[2]} ${isOfThisReply}`);
  }
  features.add(features.size ? 'together' : 'apart');
  if (first.text === second.text) features.add('twice');
  const [one = -1, two = -1] = [first, second].map(({ text }) => said.user[0]?.indexOf(text.toLowerCase()));
  if (one >= 0 && two >= 0) features.add(one < two ? 'told in order' : 'told in reverse');
  return [...features];
}

/** The sources that hold all of a call's values. */
export function callFeatures([first, ...others]: Option[]): string[] {
  if (!others.length) return [];
  const whole = first!.places.filter(({ source }) =>
    others.every(({ places }) => places.some((place) => place.source === source)),
  );
  return [...new Set(whole.map(({ rule }) => `all from ${rule[0]} ${rule[1]}`))];
}

/** Whether any tool is about to be called. */
export function conversationFeatures(recent: ConversationWindow): string[] {
  const { stage, last, called, said, tools } = recent;
  const wordsIn = (text = '', mark: string): string[] => {
    recent.budget.steps -= (tools.vocabulary.size * text.length) / 4000;
    const found = [...tools.vocabulary].filter((stem) => stem.length > 2 && text.includes(stem));
    return found.slice(0, MAX_WORDS).map((stem) => `${mark} ${stem}`);
  };
  if (stage === 'calling') return [`beside ${called[0]}`];
  if (stage === 'saying') return wordsIn(announcementIn(recent), 'announced');

  const features = [
    `after ${last}`,
    `follows ${called[0]} ${last === 'user'}`,
    `turns ${bucketOf(recent.turnsSinceCall)}`,
  ];
  if (last !== 'user') return features;
  for (const [kind, [newest]] of recent.sourcesOf('user'))
    if (newest!.age === 0) features.push(`given ${kind}`);
  for (const word of COMMON_WORDS) if (said.user[0]?.includes(word)) features.push(`wish ${word}`);
  return [...features, ...wordsIn(said.user[0], 'told'), ...wordsIn(said.assistant[0], 'asked')];
}

/** Whether one tool is about to be called: the chance of its likeliest new call, and the age of its newest. */
export function toolFeatures(name: string, recent: ConversationWindow, best: number, age: number): string[] {
  const { stage, called, said, last } = recent;
  const times = Math.min(2, called.filter((other) => other === name).length);
  const newest = age < Infinity ? bucketOf(age) : 'none';
  const likeliest = `best ${Math.round(best * 3)}`;
  if (stage === 'calling') return [stage, `${stage} ${likeliest}`, `again ${called[0] === name}`];
  const talk = stage === 'saying' ? announcementIn(recent) : last === 'user' ? said.user[0] : '';
  const named = stemsOf(name).filter((stem) => talk?.includes(stem)).length;
  return ['at all', likeliest, `called ${times}`, `newest ${newest} ${times > 0}`, `${stage} named ${named}`];
}
