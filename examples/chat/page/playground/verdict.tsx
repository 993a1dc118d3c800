import { memo, type ReactNode } from 'react';
import type { FieldReplay } from './field-replay.js';
import type { Form } from './form.js';
import { likelyFormat } from './likely-format.js';
import type { Replay } from './replay.js';
import { type Format, titleOf } from './samples.js';
import { counted } from './text.js';

function summarise(replay: Replay | FieldReplay): string {
  const nothing = replay.error ? '' : "Paste a model's reply, or load a sample.";
  if ('fields' in replay) {
    const { result, count } = replay;
    if (!result) return nothing;
    return `Read: ${counted(count, 'ready field')}, and ${counted(result.problems?.length ?? 0, 'problem')}.`;
  }
  const { settled, unclosed } = replay;
  if (!settled) return nothing;
  const { step, actions, problems } = settled;
  const found = step.is_final ? 'an answer' : counted(actions.length - unclosed.size, 'action');
  return `Parsed: ${found}, and ${counted(problems.length, 'problem')}.`;
}

interface VerdictProps {
  form: Form;
  result: Replay | FieldReplay;
  onFormat: (format: Format) => void;
}

/** The result in a line, which stands right under the text. */
export const Verdict = memo(function Verdict({ form, result, onFormat }: VerdictProps): ReactNode {
  const likely = 'fields' in result ? undefined : likelyFormat(form, result);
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
          <button onClick={() => onFormat(likely)}>Read it as {titleOf(likely)}</button>
        </div>
      )}
    </>
  );
});
