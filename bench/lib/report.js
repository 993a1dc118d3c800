import { quantile } from './measure.js';

export const figure = (value) => value.toLocaleString('en', { maximumSignificantDigits: value < 10 ? 2 : 3 });
export const timing = ({ median, spread }) => `${figure(median)} ±${Math.round(spread * 100)}%`;
/** The median of each round's ratio, which holds even if the machine's speed drifts. */
export const ratio = (a, b) =>
  `${figure(
    quantile(
      a.samples.map((sample, round) => sample / b.samples[round]),
      0.5,
    ),
  )}×`;

/** Prints rows, whose keys are the column headings, as a Markdown table. */
export function table(title, rows) {
  const headings = Object.keys(rows[0]);
  const lines = [headings, headings.map(() => '---'), ...rows.map((row) => Object.values(row))];
  console.log(`\n${title}\n\n${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`);
}
