/** Each real call that a rule explains earns so many wasted guesses. */
const EARNED = 1.5;
const MOST_SAVED = 60;
const MOST_OWED = 66;
/** The threshold with nothing saved, and the debt that doubles it. */
const EVEN_THRESHOLD = 0.08;
const DOUBLING = 20;
const LEAST_THRESHOLD = 0.025;

/** Keeps the waste in step with the real calls: the more has been wasted, the likelier a guess must be. */
export class Allowance {
  balance: number;

  constructor(balance = 0) {
    this.balance = balance;
  }

  /** The least chance that is worth a guess. */
  get threshold(): number {
    return Math.max(LEAST_THRESHOLD, EVEN_THRESHOLD * 2 ** (-this.balance / DOUBLING));
  }

  earn(): void {
    this.balance = Math.min(this.balance + EARNED, MOST_SAVED);
  }

  spend(): void {
    this.balance = Math.max(this.balance - 1, -MOST_OWED);
  }
}
