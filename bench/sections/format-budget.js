import { FORMAT_SHAPES } from '../lib/format-shapes.js';
import { inFreshProcess } from '../lib/measure.js';
import { figure, table } from '../lib/report.js';

function cost(shape, pushSize) {
  const { ms, megabytes } = inFreshProcess('format-budget', [shape, 10_000_000, pushSize]);
  return `${figure(ms)} ms, ${figure(megabytes)} MB`;
}

table(
  'Ten million characters through a reader with a listener, in a fresh process',
  Object.keys(FORMAT_SHAPES).map((shape) => ({
    Shape: shape,
    '4 characters a push': cost(shape, 4),
    'One push': cost(shape, Infinity),
  })),
);
