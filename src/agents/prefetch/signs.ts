// A sign is a short text that says one thing about a scene, and whose weight is learned. None may hold a value.
import type { Option } from './argument-options.js';
import type { Scene } from './scene.js';
import { type Source, stemsOf } from './source.js';

/** Words that tell whether someone wants a thing looked up. Any other that the user writes might be a value. */
// prettier-ignore
const COMMON_WORDS = [
  'check', 'look', 'find', 'search', 'show', 'option', 'availab', 'other', 'instead', 'change', 'cancel', 'add', 'status',
  'what', 'which', 'where', 'when', 'how', 'can you', 'could', 'like to', 'want', 'need', 'prefer', 'remember',
  'yes', 'thank', 'proceed', 'go ahead', 'confirm', 'sorry', 'help',
];

/** 0, 1, 2, 3 to 4, 5 to 8, and more. */
export function roughly(count: number): number {
  return count < 3 ? count : Math.min(5, Math.ceil(Math.log2(count)) + 1);
}

function announcementIn({ said }: Scene): string {
  return said.assistant[0]?.slice(-150) ?? '';
}

function lastSaid(texts: string[], words: string[]): string {
  const at = texts.findIndex((text) => words.some((word) => text.includes(word)));
  return at < 0 ? 'never' : at === 0 ? 'now' : 'before';
}

/** Who has spoken of a value, or of what stands beside it, as a thing's name does beside its id. */
export function signsOfTalk(text: string, { fields }: Source, { said, stage }: Scene): string[] {
  const own = [text.toLowerCase().replace(/^#/, '')];
  const beside = [...fields.values()]
    .filter((other) => other.length > 3 && other !== text)
    .map((other) => other.slice(other.lastIndexOf(' ') + 1).toLowerCase());
  const signs = [`told ${lastSaid(said.user, own)}`, `said ${lastSaid(said.assistant, own)} ${stage}`];
  return beside.length ? [...signs, `beside ${lastSaid(said.user, beside)}`] : signs;
}

/** Whether two of a call's values stand together in one source, and as which of its fields. */
export function signsOfPair(first: Option, second: Option, { said, stage }: Scene): string[] {
  const signs = new Set<string>();
  for (const { source, rule } of first.places) {
    const other = second.places.find((place) => place.source === source);
    const isOfThisReply = stage === 'calling' && source.age === 0;
    if (other) signs.add(`from ${rule[0]} ${rule[1]} ${rule[2]} ${other.rule[2]} ${isOfThisReply}`);
  }
  signs.add(signs.size ? 'together' : 'apart');
  if (first.text === second.text) signs.add('twice');
  const [one = -1, two = -1] = [first, second].map(({ text }) => said.user[0]?.indexOf(text.toLowerCase()));
  if (one >= 0 && two >= 0) signs.add(one < two ? 'told in order' : 'told in reverse');
  return [...signs];
}

/** The sources that hold all of a call's values. */
export function signsOfWhole([first, ...others]: Option[]): string[] {
  if (!others.length) return [];
  const whole = first!.places.filter(({ source }) =>
    others.every(({ places }) => places.some((place) => place.source === source)),
  );
  return [...new Set(whole.map(({ rule }) => `all from ${rule[0]} ${rule[1]}`))];
}

/** What the conversation says of any tool's being called now. */
export function signsOfScene(scene: Scene): string[] {
  const { stage, last, called, said, tools } = scene;
  const wordsIn = (text = '', mark: string): string[] =>
    [...tools.vocabulary]
      .filter((stem) => stem.length > 2 && text.includes(stem))
      .map((stem) => `${mark} ${stem}`);
  if (stage === 'calling') return [`beside ${called[0]}`];
  if (stage === 'saying') return wordsIn(announcementIn(scene), 'announced');

  const signs = [
    `after ${last}`,
    `follows ${called[0]} ${last === 'user'}`,
    `turns ${roughly(scene.turnsSinceCall)}`,
  ];
  if (last !== 'user') return signs;
  for (const [kind, [newest]] of scene.sourcesOf('user')) if (newest!.age === 0) signs.push(`given ${kind}`);
  for (const word of COMMON_WORDS) if (said.user[0]?.includes(word)) signs.push(`wish ${word}`);
  return [...signs, ...wordsIn(said.user[0], 'told'), ...wordsIn(said.assistant[0], 'asked')];
}

/** What speaks for one tool's being called now: the chance of its likeliest new call, and the age of its newest. */
export function signsOfTool(name: string, scene: Scene, best: number, age: number): string[] {
  const { stage, called, said, last } = scene;
  const times = Math.min(2, called.filter((other) => other === name).length);
  const newest = age < Infinity ? roughly(age) : 'none';
  const likeliest = `best ${Math.round(best * 3)}`;
  if (stage === 'calling') return [stage, `${stage} ${likeliest}`, `again ${called[0] === name}`];
  const talk = stage === 'saying' ? announcementIn(scene) : last === 'user' ? said.user[0] : '';
  const named = stemsOf(name).filter((stem) => talk?.includes(stem)).length;
  return ['at all', likeliest, `called ${times}`, `newest ${newest} ${times > 0}`, `${stage} named ${named}`];
}
