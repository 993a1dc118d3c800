import { type Choice, SoftmaxModel, type Weight } from './softmax-model.js';
import { ageOf, optionsOf } from './argument-options.js';
import { type Pattern, Patterns } from './patterns.js';
import type { Budget, ConversationWindow } from './conversation-window.js';
import { type Option, pairFeatures, conversationFeatures, toolFeatures, callFeatures } from './features.js';
import { textOf } from './source.js';
import { keyOf, type KnownCall } from './toolset.js';

const MAX_COMBINATIONS = 24;
/** Before anything is known: that a tool is called, and that its call is among those that its values make. */
const ODDS_OF_A_TOOL = 1 / 3;
const ODDS_OF_A_CALL = 2;
/** How fast a new feature's weight moves. A call has few features, so each must say more. */
const PRIOR_VARIANCE = { tools: 0.14, values: 0.25, calls: 1 };
/** Only the next calls are worth a guess now. There is time for later ones while these are written. */
const CALLS_AHEAD = 3;

/** All that is kept from run to run. It holds no value from any conversation. */
export interface Learned {
  patterns: Pattern[];
  weights: Record<'tools' | 'values' | 'calls', Weight[]>;
}

type Scored = Choice & { chance: number };

interface Value extends Scored {
  argument: string;
  option: Option;
  /** The features of its pair with each later argument's value. Many calls share a pair. */
  pairs: Map<Value, string[]>;
}

export interface Candidate extends KnownCall, Scored {
  key: string;
  /** That of its newest value, or Infinity if it has been made. */
  age: number;
}

/** What a pattern gives for one tool. The chances hold if the tool is called at all. */
interface ToolCandidates {
  action: string;
  /** What it learns together with. */
  family: string;
  /** For each argument. */
  values: Value[][];
  calls: Omit<Candidate, 'chance'>[];
}

/** What is expected of one tool in one conversation. */
export interface Prediction extends Scored {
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

function featuresOfPairs(chosen: Value[], recent: ConversationWindow): Choice['features'] {
  return chosen.flatMap(({ argument, option, pairs }, i) =>
    chosen.slice(i + 1).map((other): [string, string[]] => {
      if (!pairs.has(other)) pairs.set(other, pairFeatures(option, other.option, recent));
      return [`${argument} ${other.argument}`, pairs.get(other)!];
    }),
  );
}

/** Learns whether a tool is about to be called, which value each argument would have, and which values go together. */
export class Learner {
  readonly patterns: Patterns;
  readonly #tools: SoftmaxModel;
  readonly #values: SoftmaxModel;
  readonly #calls: SoftmaxModel;

  constructor({ patterns = [], weights }: Partial<Learned> = {}) {
    this.patterns = new Patterns(patterns);
    this.#tools = new SoftmaxModel(PRIOR_VARIANCE.tools, weights?.tools);
    this.#values = new SoftmaxModel(PRIOR_VARIANCE.values, weights?.values);
    this.#calls = new SoftmaxModel(PRIOR_VARIANCE.calls, weights?.calls);
  }

  learned(): Learned {
    const [tools, values, calls] = [this.#tools.weights(), this.#values.weights(), this.#calls.weights()];
    return { patterns: [...this.patterns], weights: { tools, values, calls } };
  }

  /** Takes the likeliest tools first, and stops at half of the budget, to leave some for later in the reply. */
  predict(recent: ConversationWindow, only?: string[]): Prediction[] {
    const { budget, tools } = recent;
    const wanted = new Set(tools.guessable.filter((name) => only?.includes(name) ?? true));
    if (budget.steps <= 0 || !wanted.size) return [];
    const [floor, shared] = [budget.steps / 2, conversationFeatures(recent)];
    const candidates = this.#ranked(wanted, shared, budget).flatMap((pattern) =>
      budget.steps > floor ? this.#candidatesOf(pattern, recent) : [],
    );
    return [...new Set(candidates.map(({ action }) => action))].flatMap((action) => {
      const own = candidates.filter((each) => each.action === action);
      const calls = this.#calls.score(own.flatMap((each) => each.calls));
      const open = calls.filter(({ age }) => age < Infinity);
      const best = Math.max(0, ...open.map(({ chance }) => chance));
      const ofTool = toolFeatures(action, recent, best, Math.min(...open.map(({ age }) => age)));
      const subjects = [...new Set([action, ...own.map(({ family }) => family)])];
      const features: Choice['features'] = [['', ofTool]];
      for (const subject of subjects) features.push([subject, [...ofTool, ...shared]]);
      const values = own.flatMap((each) => each.values);
      return this.#tools.score([{ action, calls, values, features, odds: ODDS_OF_A_TOOL }]);
    });
  }

  /** `later` are the calls that followed the prediction. */
  train(prediction: Prediction, later: KnownCall[], budget: Budget): void {
    const own = later.filter(({ action }) => action === prediction.action).slice(0, CALLS_AHEAD);
    if (own.length || prediction.calls.length) this.#tools.train([prediction], () => own.length > 0);
    budget.steps -= prediction.features.flatMap(([, features]) => features).length / 2;
    if (!own.length) return;
    budget.steps -= 6 * (prediction.values.flat().length + prediction.calls.length);
    for (const values of prediction.values)
      this.#values.train(values, ({ argument, option }) =>
        own.some(({ args }) => textOf(args[argument]) === option.text),
      );
    const keys = own.map(keyOf);
    this.#calls.train(prediction.calls, ({ key }) => keys.includes(key));
  }

  /** The patterns of the wanted tools, by what the conversation alone says for them, and then the latest first. */
  #ranked(wanted: Set<string>, shared: string[], budget: Budget): Pattern[] {
    const choices = [...this.patterns].toReversed().flatMap((pattern) => {
      const tools = pattern.tools.filter((name) => wanted.has(name));
      const features: Choice['features'] = tools.map((name) => [name, shared]);
      budget.steps -= tools.length * (2 + shared.length / 10);
      return tools.length ? { ...pattern, tools, features, odds: 1 } : [];
    });
    return this.#tools.score(choices).toSorted((a, b) => b.chance - a.chance);
  }

  #candidatesOf(pattern: Pattern, recent: ConversationWindow): ToolCandidates[] {
    const names = pattern.args.map(({ name }) => name);
    const values = pattern.args.map((argument) => this.#valuesOf(pattern, argument, recent));
    const ways = combine(values).map(({ chosen, chance }) => {
      const options = chosen.map(({ option }) => option);
      const args = Object.fromEntries(options.map(({ value }, i) => [names[i]!, value]));
      const [pairs, whole] = [featuresOfPairs(chosen, recent), callFeatures(options)];
      return { args, odds: ODDS_OF_A_CALL * chance, pairs, whole, age: Math.min(9, ...options.map(ageOf)) };
    });
    recent.budget.steps -= 5 * values.flat().length + ways.length * names.length * (1 + pattern.tools.length);
    return pattern.tools.map((action) => {
      const calls = ways.map(({ args, odds, pairs, whole, age }) => {
        const key = keyOf({ action, args });
        const made = recent.made.get(key);
        const features: Choice['features'] = [...pairs, [action, [made ?? 'new', ...whole]]];
        return { action, args, key, odds, features, age: made ? Infinity : age };
      });
      return { action, calls, values, family: names.length > 1 ? pattern.name : action };
    });
  }

  #valuesOf(
    pattern: Pattern,
    { name: argument, rules }: Pattern['args'][number],
    recent: ConversationWindow,
  ): Value[] {
    const madeWith = (value: unknown): string | undefined =>
      pattern.args.length > 1
        ? undefined
        : recent.made.get(keyOf({ action: pattern.tools[0]!, args: { [argument]: value } }));
    const subject = `${pattern.name} ${argument}`;
    const choices = optionsOf(subject, rules, recent, madeWith).map((option) => {
      const features: Choice['features'] = [
        ['', option.features],
        [subject, option.features],
        ...option.ruleFeatures,
      ];
      return { argument, option, features, odds: 1, pairs: new Map<Value, string[]>() };
    });
    return this.#values.score(choices);
  }
}
