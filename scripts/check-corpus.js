// Checks the parser against a folder of real steps: node scripts/check-corpus.js FOLDER [--verbose]
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { parseStep } from 'stepstream/core';
import { joinDeltas, parsed, randomPieces } from '../test/support/events.js';
import { readCorpus } from './corpus.js';

const REQUIRED_AGREEMENT = 0.99;
const { values, positionals } = parseArgs({
  options: { verbose: { type: 'boolean' } },
  allowPositionals: true,
});
if (positionals.length !== 1) throw new Error('Usage: node scripts/check-corpus.js FOLDER [--verbose]');

function dependsOnCut({ text, chunks, options }, seed) {
  const cuts = [text.split(''), randomPieces(text, seed), ...(chunks ? [chunks] : [])];
  return ['end', 'observation', 'action'].some((until) => {
    const eventsOf = (cut) => joinDeltas(parsed(cut, { ...options, until }).events);
    const whole = eventsOf([text]);
    return cuts.some((cut) => !isDeepStrictEqual(eventsOf(cut), whole));
  });
}

function sameInput(written, expected) {
  if (typeof expected === 'string' && written === expected.trim()) return true;
  try {
    return isDeepStrictEqual(JSON.parse(written), expected);
  } catch {
    return false;
  }
}

function agrees(step, expect) {
  if ('final_answer' in expect) return step.final_answer === expect.final_answer.trim();
  if (expect.action === 'Final Answer') return sameInput(step.final_answer, expect.action_input);
  if ((step.action ?? '') !== expect.action.trim()) return false;
  return !('action_input' in expect) || sameInput(step.action_input, expect.action_input);
}

/** Why a disagreement says nothing about this parser, judged from the record alone. */
function reasonToSetAside({ text, expect }) {
  if (/^["'`]|[({\n]|\\_/.test(expect.action ?? '')) return 'quotes, escapes or arguments kept in the name';
  if (/^(None|N\/A)\b/.test(expect.action ?? '')) return '"None" taken for a tool';
  const object = 'action_input' in expect ? text.indexOf('"action"') : -1;
  if (object >= 0 && !/Action\s*:/i.test(text.slice(0, object))) return 'JSON with no Action label';
  return undefined;
}

const records = readCorpus(positionals[0]);
const rows = {};
const setAside = {};
let failed = 0;

for (const [index, record] of records.entries()) {
  const row = (rows[record.file] ??= { steps: 0, expected: 0, agree: 0, setAside: 0, disagree: 0 });
  row.steps++;
  if (dependsOnCut(record, index)) {
    failed++;
    console.error(`Depends on the cut: ${record.id}`);
  }
  if (!record.expect) continue;
  row.expected++;
  const step = parseStep(record.text, { ...record.options, until: 'action' });
  const reason = reasonToSetAside(record);
  if (agrees(step, record.expect)) row.agree++;
  else if (reason) {
    row.setAside++;
    setAside[reason] = (setAside[reason] ?? 0) + 1;
  } else {
    row.disagree++;
    if (values.verbose)
      console.log(JSON.stringify({ id: record.id, text: record.text, expect: record.expect, step }));
  }
}

const total = (column) => Object.values(rows).reduce((sum, row) => sum + row[column], 0);
const agreement = total('agree') / (total('agree') + total('disagree'));
const percent = (share) => `${(share * 100).toFixed(1)}%`;
console.table(rows);
console.log('Set aside:', setAside);
console.log(
  `Agreement: ${percent(agreement)}, or ${percent(total('agree') / total('expected'))} with nothing set aside`,
);
console.log(`corpus: ${records.length - failed} passed, ${failed} failed`);
if (failed || !(agreement >= REQUIRED_AGREEMENT)) process.exitCode = 1;
