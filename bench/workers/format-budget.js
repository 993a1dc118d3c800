// Prints the cost of one text in a cold process: node format-budget.js SHAPE CHARACTERS PUSH_SIZE
import assert from 'node:assert/strict';
import { createReader } from 'stepstream/formats';
import { listener } from '../lib/floor.js';
import { FORMAT_SHAPES } from '../lib/format-shapes.js';
import { cpuTime } from '../lib/measure.js';

const [name, length, pushSize] = process.argv.slice(2);
const { format, start = '', unit, end = '', problem } = FORMAT_SHAPES[name];
const text = [start, unit.repeat(length / unit.length), end].join('');
const size = Number(pushSize);

const [begun, cpuBefore] = [performance.now(), cpuTime()];
const reader = createReader(format(), listener);
for (let i = 0; i < text.length; i += size) reader.push(text.slice(i, i + size));
const result = reader.end();
const cost = {
  ms: Math.min(performance.now() - begun, cpuTime() - cpuBefore),
  megabytes: process.resourceUsage().maxRSS / 1024,
};

assert.equal(result.problems?.[0].code, problem, name);
console.log(JSON.stringify(cost));
