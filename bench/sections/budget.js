import { inFreshProcess, quantile } from '../lib/measure.js';
import { figure, table } from '../lib/report.js';
import { SHAPES } from '../lib/shapes.js';

const LARGE = 10_000_000;

function cost(shape, pushSize) {
  const runs = Array.from({ length: 5 }, () => inFreshProcess('budget', [shape, LARGE, pushSize]));
  const [fastest, median, slowest] = [0, 0.5, 1].map((share) =>
    figure(
      quantile(
        runs.map(({ ms }) => ms),
        share,
      ),
    ),
  );
  return `${median} ms (${fastest} to ${slowest}), ${figure(Math.max(...runs.map(({ megabytes }) => megabytes)))} MB`;
}

table(
  'A step of 10 million characters in a fresh process, and growth',
  Object.keys(SHAPES).map((shape) => {
    const perCharacter = inFreshProcess('growth', [shape]);
    return {
      Shape: shape,
      '4 characters a push': cost(shape, 4),
      'One push': cost(shape, Infinity),
      'ns a character at 100 kB, 1 MB, 10 MB': perCharacter.map(figure).join(', '),
      'Most ÷ least': `${figure(Math.max(...perCharacter) / Math.min(...perCharacter))}×`,
    };
  }),
);
