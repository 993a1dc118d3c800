/** A feature's weight for the choices that have this subject, as a mean and a variance. */
export type Weight = [subject: string, feature: string, mean: number, variance: number];

/** One possible outcome. `odds` are its prior odds against no outcome at all. */
export interface Choice {
  /** By subject. A feature has a weight for each, so that it can mean one thing in general and another for one tool. */
  features: [subject: string, features: string[]][];
  odds: number;
}

const MAX_WEIGHTS = 2048;
/** No weight becomes so sure that it cannot follow a change in the model's ways. */
const LEAST_VARIANCE = 0.01;
/** So that even a confident mistake is corrected in steps. */
const LEAST_SLOPE = 0.01;
const NEGLIGIBLE = 0.001;

const round = (value: number): number => Math.round(value * 1e4) / 1e4;
const strengthOf = ([, , mean, variance]: Weight): number => Math.abs(mean) / variance;
const slopeAt = (chance: number): number => Math.max(chance * (1 - chance), LEAST_SLOPE);

/** Bayesian softmax regression, learned one example at a time: a new feature moves fast, and a well-tried one slowly. */
export class SoftmaxModel {
  readonly #bySubject = new Map<string, Map<string, Weight>>();
  #all: Weight[] = [];
  /** The variance of a feature that has not been seen. */
  readonly #priorVariance: number;

  constructor(priorVariance: number, weights: Weight[] = []) {
    this.#priorVariance = priorVariance;
    for (const weight of weights) this.#add(weight);
  }

  weights(): Weight[] {
    return this.#all.map(([subject, feature, mean, variance]) => [
      subject,
      feature,
      round(mean),
      round(variance),
    ]);
  }

  /** Gives each choice its chance. At most one is chosen, so the rest is the chance of none. */
  score<Each extends Choice>(choices: Each[]): (Each & { chance: number })[] {
    const odds = choices.map((choice) => choice.odds * Math.exp(Math.min(this.#sum(choice), 50)));
    const total = odds.reduce((sum, each) => sum + each, 1);
    return choices.map((choice, i) => Object.assign(choice, { chance: odds[i]! / total }));
  }

  train<Each extends Choice>(choices: Each[], wasChosen: (choice: Each) => boolean): void {
    const share = 1 / choices.filter(wasChosen).length;
    /** For each weight: the chance that its feature would be in the chosen outcome, and whether it was. */
    const totals = new Map<Weight, { expected: number; seen: number }>();
    for (const choice of this.score(choices)) {
      const seen = wasChosen(choice) ? share : 0;
      if (!seen && choice.chance < NEGLIGIBLE) continue;
      for (const [subject, features] of choice.features) {
        for (const feature of features) {
          const weight =
            this.#bySubject.get(subject)?.get(feature) ??
            this.#add([subject, feature, 0, this.#priorVariance]);
          const total = totals.get(weight) ?? { expected: 0, seen: 0 };
          totals.set(weight, { expected: total.expected + choice.chance, seen: total.seen + seen });
        }
      }
    }
    // Features that come together share the correction, or each would make all of it.
    let damping = 1;
    for (const [weight, { expected }] of totals) damping += weight[3] * slopeAt(expected);
    for (const [weight, { expected, seen }] of totals) {
      const variance = weight[3];
      weight[2] += (variance * (seen - expected)) / damping;
      weight[3] = Math.max(LEAST_VARIANCE, variance - (variance * variance * slopeAt(expected)) / damping);
    }
    if (this.#all.length > MAX_WEIGHTS) this.#forget();
  }

  #sum(choice: Choice): number {
    let sum = 0;
    for (const [subject, features] of choice.features) {
      const weights = this.#bySubject.get(subject);
      if (weights) for (const feature of features) sum += weights.get(feature)?.[2] ?? 0;
    }
    return sum;
  }

  #add(weight: Weight): Weight {
    const [subject, feature] = weight;
    if (!this.#bySubject.has(subject)) this.#bySubject.set(subject, new Map());
    this.#bySubject.get(subject)!.set(feature, weight);
    this.#all.push(weight);
    return weight;
  }

  /** Drops the weakest weights, and many at once, since ranking them takes a while. */
  #forget(): void {
    const kept = this.#all.toSorted((a, b) => strengthOf(b) - strengthOf(a)).slice(0, MAX_WEIGHTS * 0.75);
    this.#all = [];
    this.#bySubject.clear();
    for (const weight of kept) this.#add(weight);
  }
}
