/** How much a sign speaks for a call, and how unsure that still is. */
export type Weight = [sign: string, mean: number, variance: number];

/** Something that may come. `odds` are those that it would have against none, if its signs said nothing. */
export interface Choice {
  signs: string[];
  odds: number;
}

/** So that even a confident mistake is corrected in steps. */
const LEAST_SLOPE = 0.01;
const NEGLIGIBLE = 0.001;
const MAX_WEIGHTS = 2048;
/** No weight becomes so sure that it cannot follow a change in the model's ways. */
const LEAST_VARIANCE = 0.01;

const rounded = (value: number): number => Math.round(value * 1e4) / 1e4;
const strengthOf = ([, mean, variance]: Weight): number => Math.abs(mean) / variance;

/** Bayesian softmax regression, learned one example at a time: a new sign moves fast, and a well-tried one slowly. */
export class Odds {
  readonly #weights: Map<string, Weight>;
  /** The variance of a sign that has not been seen. */
  readonly #doubt: number;

  constructor(doubt: number, weights: Weight[] = []) {
    this.#doubt = doubt;
    this.#weights = new Map(weights.map((weight) => [weight[0], weight]));
  }

  weights(): Weight[] {
    return Array.from(this.#weights.values(), ([sign, mean, variance]) => [
      sign,
      rounded(mean),
      rounded(variance),
    ]);
  }

  /** Gives each choice its chance. At most one of them comes, so what is left is the chance of none. */
  judge<Each extends Choice>(choices: Each[]): (Each & { chance: number })[] {
    const odds = choices.map(({ signs, odds: own }) => {
      let sum = 0;
      for (const sign of signs) sum += this.#weights.get(sign)?.[1] ?? 0;
      return own * Math.exp(Math.min(sum, 50));
    });
    const total = odds.reduce((sum, each) => sum + each, 1);
    return choices.map((choice, i) => Object.assign(choice, { chance: odds[i]! / total }));
  }

  teach<Each extends Choice>(choices: Each[], hasCome: (choice: Each) => boolean): void {
    const share = 1 / choices.filter(hasCome).length;
    /** For each weight: the chance that its sign would be among those of what came, and whether it was. */
    const lessons = new Map<Weight, { expected: number; seen: number }>();
    for (const choice of this.judge(choices)) {
      const seen = hasCome(choice) ? share : 0;
      if (!seen && choice.chance < NEGLIGIBLE) continue;
      for (const weight of choice.signs.map((sign) => this.#weightOf(sign))) {
        const lesson = lessons.get(weight) ?? { expected: 0, seen: 0 };
        lessons.set(weight, { expected: lesson.expected + choice.chance, seen: lesson.seen + seen });
      }
    }
    const slopeAt = (expected: number): number => Math.max(expected * (1 - expected), LEAST_SLOPE);
    // Signs that come together share the correction, or each would make all of it.
    let damping = 1;
    for (const [weight, { expected }] of lessons) damping += weight[2] * slopeAt(expected);
    for (const [weight, { expected, seen }] of lessons) {
      const variance = weight[2];
      weight[1] += (variance * (seen - expected)) / damping;
      weight[2] = Math.max(LEAST_VARIANCE, variance - (variance * variance * slopeAt(expected)) / damping);
    }
    if (this.#weights.size > MAX_WEIGHTS) this.#forget();
  }

  #weightOf(sign: string): Weight {
    let weight = this.#weights.get(sign);
    if (!weight) this.#weights.set(sign, (weight = [sign, 0, this.#doubt]));
    return weight;
  }

  /** Drops those that say the least, and many at once, since ranking them takes a while. */
  #forget(): void {
    const ranked = [...this.#weights.values()].toSorted((a, b) => strengthOf(b) - strengthOf(a));
    for (const [sign] of ranked.slice(MAX_WEIGHTS * 0.75)) this.#weights.delete(sign);
  }
}
