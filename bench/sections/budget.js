import { DIALECT_NAMES, shapesOf } from '../lib/dialect-shapes.js';
import { inFreshProcess, quantile } from '../lib/measure.js';
import { figure, ratio, table } from '../lib/report.js';
import { SHAPES } from '../lib/shapes.js';

const LARGE = 10_000_000;
const ROUNDS = 5;

const cold = (shape, pushSize, ...dialect) => inFreshProcess('budget', [shape, LARGE, pushSize, ...dialect]);
const timesOf = (runs) => ({ samples: runs.map(({ ms }) => ms) });

function cost(runs) {
  const megabytes = Math.max(...runs.map((run) => run.megabytes));
  return `${figure(quantile(timesOf(runs).samples, 0.5))} ms, ${figure(megabytes)} MB`;
}

table(
  'A step of 10 million characters in a fresh process, and growth',
  Object.keys(SHAPES).map((shape) => {
    const rounds = Array.from({ length: ROUNDS }, () => [
      cold('a long answer', 4),
      cold(shape, 4),
      cold(shape, Infinity),
    ]);
    const [answer, pushed, whole] = [0, 1, 2].map((index) => rounds.map((round) => round[index]));
    const perCharacter = inFreshProcess('growth', [shape]);
    return {
      Shape: shape,
      '4 characters a push': cost(pushed),
      '÷ a long answer': ratio(timesOf(pushed), timesOf(answer)),
      'One push': cost(whole),
      Growth: `${figure(Math.max(...perCharacter) / Math.min(...perCharacter))}×`,
    };
  }),
);

table(
  'The same for each dialect',
  DIALECT_NAMES.map((dialect) => {
    const runs = Object.keys(shapesOf(dialect)).flatMap((shape) =>
      [4, Infinity].map((size) => ({ shape, ...cold(shape, size, dialect) })),
    );
    const [slowest] = runs.toSorted((one, other) => other.ms - one.ms);
    return {
      Dialect: `\`${dialect}\``,
      'Slowest shape': slowest.shape,
      Time: `${figure(slowest.ms)} ms`,
      'Most memory': `${figure(Math.max(...runs.map(({ megabytes }) => megabytes)))} MB`,
    };
  }),
);
