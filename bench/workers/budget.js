// Prints the cost of one step in a cold process: node budget.js SHAPE CHARACTERS PUSH_SIZE [DIALECT]
import { parseShape } from '../lib/parse-shape.js';

const [shape, length, pushSize, dialect] = process.argv.slice(2);
console.log(JSON.stringify(parseShape(shape, Number(length), Number(pushSize), dialect)));
