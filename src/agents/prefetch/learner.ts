import { type Choice, Odds, type Weight } from './odds.js';
import { ageOf, type Option, optionsOf } from './argument-options.js';
import { type Pattern, Patterns } from './patterns.js';
import type { Scene } from './scene.js';
import { signsOfPair, signsOfScene, signsOfTool, signsOfWhole } from './signs.js';
import { textOf } from './source.js';
import { keyOf, type KnownCall } from './toolset.js';

const MAX_COMBINATIONS = 48;
/** Before anything is known: that a tool is called, and that its call is among those that its values make. */
const ODDS_OF_A_TOOL = 1 / 3;
const ODDS_OF_A_CALL = 2;
/** How fast a new sign's weight moves. A call has few signs, so each must say more. */
const DOUBT = { tools: 0.14, values: 0.25, calls: 1 };
/** Only the next calls are worth a guess now. There is time for later ones while these are written. */
const CALLS_AHEAD = 3;

/** All that is kept from run to run. It holds no value from any conversation. */
export interface Learned {
  patterns: Pattern[];
  weights: Record<'tools' | 'values' | 'calls', Weight[]>;
}

interface Judged extends Choice {
  chance: number;
}

interface Value extends Judged {
  argument: string;
  option: Option;
}

export interface Candidate extends KnownCall, Judged {
  key: string;
  /** That of its newest value, or Infinity if it has been made. */
  age: number;
}

/** What a pattern gives for one tool. The chances hold if the tool is called at all. */
interface Prospect {
  action: string;
  /** What it learns together with. */
  family: string;
  /** For each argument. */
  values: Value[][];
  calls: Omit<Candidate, 'chance'>[];
}

/** What is expected of one tool in one scene. */
export interface Outlook extends Judged {
  action: string;
  values: Value[][];
  calls: Candidate[];
}

/** The likeliest ways to choose one value for each argument. */
function combine(values: Value[][]): { chosen: Value[]; chance: number }[] {
  let ways = [{ chosen: [] as Value[], chance: 1 }];
  for (const choices of values) {
    const best = choices.toSorted((a, b) => b.chance - a.chance);
    ways = ways
      // One that stands so far down both lists cannot be among the best.
      .flatMap(({ chosen, chance }, rank) =>
        best
          .slice(0, MAX_COMBINATIONS / (rank + 1))
          .map((value) => ({ chosen: [...chosen, value], chance: chance * value.chance })),
      )
      .toSorted((a, b) => b.chance - a.chance)
      .slice(0, MAX_COMBINATIONS);
  }
  return ways;
}

/** Gives the signs of each pair among a call's values. Many calls share a pair, so each is looked at once. */
function pairSigns(scene: Scene): (chosen: Value[]) => Choice['signs'] {
  const known = new Map<Value, Map<Value, Choice['signs'][number]>>();
  function of(first: Value, second: Value): Choice['signs'][number] {
    if (!known.has(first)) known.set(first, new Map());
    const partners = known.get(first)!;
    if (!partners.has(second))
      partners.set(second, [
        `${first.argument} ${second.argument}`,
        signsOfPair(first.option, second.option, scene),
      ]);
    return partners.get(second)!;
  }
  return (chosen) => chosen.flatMap((first, i) => chosen.slice(i + 1).map((second) => of(first, second)));
}

/** Learns whether a tool is about to be called, which value each argument would have, and which values go together. */
export class Learner {
  readonly patterns: Patterns;
  readonly #tools: Odds;
  readonly #values: Odds;
  readonly #calls: Odds;

  constructor({ patterns = [], weights }: Partial<Learned> = {}) {
    this.patterns = new Patterns(patterns);
    this.#tools = new Odds(DOUBT.tools, weights?.tools);
    this.#values = new Odds(DOUBT.values, weights?.values);
    this.#calls = new Odds(DOUBT.calls, weights?.calls);
  }

  learned(): Learned {
    const weights = {
      tools: this.#tools.weights(),
      values: this.#values.weights(),
      calls: this.#calls.weights(),
    };
    return { patterns: [...this.patterns], weights };
  }

  outlooks(scene: Scene): Outlook[] {
    const prospects = [...this.patterns].flatMap((pattern) => this.#prospectsOf(pattern, scene));
    const ofScene = prospects.length ? signsOfScene(scene) : [];
    return [...new Set(prospects.map(({ action }) => action))].flatMap((action) => {
      const own = prospects.filter((each) => each.action === action);
      const calls = this.#calls.judge(own.flatMap((each) => each.calls));
      const open = calls.filter(({ age }) => age < Infinity);
      const best = Math.max(0, ...open.map(({ chance }) => chance));
      const ofTool = signsOfTool(action, scene, best, Math.min(...open.map(({ age }) => age)));
      const subjects = [...new Set([action, ...own.map(({ family }) => family)])];
      const all = [...ofTool, ...ofScene];
      const signs: Choice['signs'] = [
        ['', ofTool],
        ...subjects.map((subject): [string, string[]] => [subject, all]),
      ];
      return this.#tools.judge([
        { action, calls, values: own.flatMap(({ values }) => values), signs, odds: ODDS_OF_A_TOOL },
      ]);
    });
  }

  /** `later` are the calls that followed the outlook. */
  teach(outlook: Outlook, later: KnownCall[]): void {
    const own = later.filter(({ action }) => action === outlook.action).slice(0, CALLS_AHEAD);
    if (own.length || outlook.calls.length) this.#tools.teach([outlook], () => own.length > 0);
    if (!own.length) return;
    for (const values of outlook.values)
      this.#values.teach(values, ({ argument, option }) =>
        own.some(({ args }) => textOf(args[argument]) === option.text),
      );
    const keys = own.map(keyOf);
    this.#calls.teach(outlook.calls, ({ key }) => keys.includes(key));
  }

  #prospectsOf(pattern: Pattern, scene: Scene): Prospect[] {
    const actions = pattern.tools.filter((name) => scene.tools.guessable.includes(name));
    if (!actions.length) return [];
    const names = pattern.args.map(({ name }) => name);
    const values = pattern.args.map((argument) => this.#valuesOf(pattern, argument, scene));
    const pairsOf = pairSigns(scene);
    const ways = combine(values).map(({ chosen, chance }) => {
      const options = chosen.map(({ option }) => option);
      const args = Object.fromEntries(options.map(({ value }, i) => [names[i]!, value]));
      const [pairs, whole] = [pairsOf(chosen), signsOfWhole(options)];
      return { args, odds: ODDS_OF_A_CALL * chance, pairs, whole, age: Math.min(9, ...options.map(ageOf)) };
    });
    return actions.map((action) => {
      const calls = ways.map(({ args, odds, pairs, whole, age }) => {
        const key = keyOf({ action, args });
        const made = scene.made.get(key);
        const signs: Choice['signs'] = [...pairs, [action, [made ?? 'new', ...whole]]];
        return { action, args, key, odds, signs, age: made ? Infinity : age };
      });
      return { action, calls, values, family: names.length > 1 ? pattern.name : action };
    });
  }

  #valuesOf(pattern: Pattern, { name: argument, rules }: Pattern['args'][number], scene: Scene): Value[] {
    const madeWith = (value: unknown): string | undefined =>
      pattern.args.length > 1
        ? undefined
        : scene.made.get(keyOf({ action: pattern.tools[0]!, args: { [argument]: value } }));
    const subject = `${pattern.name} ${argument}`;
    const choices = optionsOf(subject, rules, scene, madeWith).map((option) => {
      const signs: Choice['signs'] = [['', option.signs], [subject, option.signs], ...option.ruleSigns];
      return { argument, option, signs, odds: 1 };
    });
    return this.#values.judge(choices);
  }
}
