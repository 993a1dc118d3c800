// Prints the nanoseconds a character at each of three sizes, interleaved: node growth.js SHAPE
import { quantile } from '../lib/measure.js';
import { parseShape } from '../lib/parse-shape.js';

const SIZES = [100_000, 1_000_000, 10_000_000];
const perCharacter = (size) => (parseShape(process.argv[2], size, 4).ms * 1e6) / size;

const rounds = Array.from({ length: 5 }, () => SIZES.map(perCharacter));
const medianAt = (index) =>
  quantile(
    rounds.map((round) => round[index]),
    0.5,
  );
console.log(JSON.stringify(SIZES.map((_size, index) => medianAt(index))));
