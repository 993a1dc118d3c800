import { memo, type ReactNode } from 'react';
import type { ProblemCode } from 'stepstream/core';
import { guessDialect } from '#demo/guess-dialect';
import { DEFAULTS, type Form } from './form.js';
import { type Replay, replay } from './replay.js';
import type { Format } from './samples.js';
import { counted } from './text.js';

const has = ({ settled }: Replay, code: ProblemCode): boolean =>
  settled?.problems.some((problem) => problem.code === code) ?? false;

/** Another format that makes more of a text in which this one found no call. */
function likelyFormat(format: Format, result: Replay): Format | undefined {
  const { text, settled } = result;
  if (!settled || settled.actions.length > 0) return undefined;
  if (format === 'labels' && settled.step.is_final) return undefined;
  const readAs = (other: Format): Replay =>
    replay({ ...DEFAULTS, text, format: other, size: String(text.length) });
  if (format !== 'labels' && !has(readAs('labels'), 'no_label')) return 'labels';
  const guess = guessDialect(text) as Format | undefined;
  if (!guess || guess === format) return undefined;
  // A call that is broken in both is no reason to change.
  return has(result, 'malformed_call') && !readAs(guess).settled?.actions.length ? undefined : guess;
}

function summarise({ settled, error }: Replay): string {
  if (!settled) return error ? '' : "Paste a model's reply, or load a sample.";
  const { step, actions, problems } = settled;
  const found = step.is_final ? 'an answer' : counted(actions.length, 'action');
  return `Parsed: ${found}, and ${counted(problems.length, 'problem')}.`;
}

interface VerdictProps {
  form: Form;
  result: Replay;
  onFormat: (format: Format) => void;
}

/** The result in a line, which stands right under the text. */
export const Verdict = memo(function Verdict({ form, result, onFormat }: VerdictProps): ReactNode {
  const likely = likelyFormat(form.format, result);
  return (
    <>
      <p role="status">{summarise(result)}</p>
      {result.error && (
        <p className="card error" role="alert">
          {result.error}
        </p>
      )}
      {likely && (
        <div className="card notice hint">
          <p>This looks like another format.</p>
          <button onClick={() => onFormat(likely)}>Read it as {likely}</button>
        </div>
      )}
    </>
  );
});
