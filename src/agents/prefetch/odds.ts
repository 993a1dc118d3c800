/** How much a sign speaks for a choice that has this subject, and how unsure that still is. */
export type Weight = [subject: string, sign: string, mean: number, variance: number];

/** Something that may come. `odds` are those that it would have against none, if its signs said nothing. */
export interface Choice {
  /** By subject. A sign has a weight for each, so that it can mean one thing in general and another for one tool. */
  signs: [subject: string, signs: string[]][];
  odds: number;
}

const MAX_WEIGHTS = 2048;
/** No weight becomes so sure that it cannot follow a change in the model's ways. */
const LEAST_VARIANCE = 0.01;
/** So that even a confident mistake is corrected in steps. */
const LEAST_SLOPE = 0.01;
const NEGLIGIBLE = 0.001;

const rounded = (value: number): number => Math.round(value * 1e4) / 1e4;
const strengthOf = ([, , mean, variance]: Weight): number => Math.abs(mean) / variance;
const slopeAt = (chance: number): number => Math.max(chance * (1 - chance), LEAST_SLOPE);

/** Bayesian softmax regression, learned one example at a time: a new sign moves fast, and a well-tried one slowly. */
export class Odds {
  readonly #bySubject = new Map<string, Map<string, Weight>>();
  #all: Weight[] = [];
  /** The variance of a sign that has not been seen. */
  readonly #doubt: number;

  constructor(doubt: number, weights: Weight[] = []) {
    this.#doubt = doubt;
    for (const weight of weights) this.#add(weight);
  }

  weights(): Weight[] {
    return this.#all.map(([subject, sign, mean, variance]) => [
      subject,
      sign,
      rounded(mean),
      rounded(variance),
    ]);
  }

  /** Gives each choice its chance. At most one of them comes, so what is left is the chance of none. */
  judge<Each extends Choice>(choices: Each[]): (Each & { chance: number })[] {
    const odds = choices.map((choice) => choice.odds * Math.exp(Math.min(this.#sum(choice), 50)));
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
      for (const [subject, signs] of choice.signs) {
        for (const sign of signs) {
          const weight =
            this.#bySubject.get(subject)?.get(sign) ?? this.#add([subject, sign, 0, this.#doubt]);
          const lesson = lessons.get(weight) ?? { expected: 0, seen: 0 };
          lessons.set(weight, { expected: lesson.expected + choice.chance, seen: lesson.seen + seen });
        }
      }
    }
    // Signs that come together share the correction, or each would make all of it.
    let damping = 1;
    for (const [weight, { expected }] of lessons) damping += weight[3] * slopeAt(expected);
    for (const [weight, { expected, seen }] of lessons) {
      const variance = weight[3];
      weight[2] += (variance * (seen - expected)) / damping;
      weight[3] = Math.max(LEAST_VARIANCE, variance - (variance * variance * slopeAt(expected)) / damping);
    }
    if (this.#all.length > MAX_WEIGHTS) this.#forget();
  }

  #sum(choice: Choice): number {
    let sum = 0;
    for (const [subject, signs] of choice.signs) {
      const weights = this.#bySubject.get(subject);
      if (weights) for (const sign of signs) sum += weights.get(sign)?.[2] ?? 0;
    }
    return sum;
  }

  #add(weight: Weight): Weight {
    const [subject, sign] = weight;
    this.#bySubject.set(
      subject,
      (this.#bySubject.get(subject) ?? new Map<string, Weight>()).set(sign, weight),
    );
    this.#all.push(weight);
    return weight;
  }

  /** Drops those that say the least, and many at once, since ranking them takes a while. */
  #forget(): void {
    const kept = this.#all.toSorted((a, b) => strengthOf(b) - strengthOf(a)).slice(0, MAX_WEIGHTS * 0.75);
    this.#all = [];
    this.#bySubject.clear();
    for (const weight of kept) this.#add(weight);
  }
}
