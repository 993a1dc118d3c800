import { inFreshProcess, quantile } from '../lib/measure.js';
import { figure, table } from '../lib/report.js';
import { SHAPES } from '../lib/shapes.js';

const LARGE = 10_000_000;

function measure(shape, pushSize) {
  const runs = [1, 2, 3].map(() => inFreshProcess('budget', [shape, LARGE, pushSize]));
  return {
    ms: quantile(
      runs.map(({ ms }) => ms),
      0.5,
    ),
    megabytes: Math.max(...runs.map(({ megabytes }) => megabytes)),
  };
}

const cost = ({ ms, megabytes }) => `${figure(ms)} ms, ${figure(megabytes)} MB`;

table(
  'A step of 10 million characters in a fresh process, and growth',
  Object.keys(SHAPES).map((shape) => {
    const perCharacter = inFreshProcess('growth', [shape]);
    return {
      Shape: shape,
      '4 characters a push': cost(measure(shape, 4)),
      'One push': cost(measure(shape, Infinity)),
      'ns a character at 100 kB, 1 MB, 10 MB': perCharacter.map(figure).join(', '),
      'Most ÷ least': `${figure(Math.max(...perCharacter) / Math.min(...perCharacter))}×`,
    };
  }),
);
