import { memo, type ReactNode } from 'react';
import type { Problem } from 'stepstream/core';
import { type Form, type Replay, replay } from './replay.js';

const EXCERPT_LENGTH = 60;
const MAX_FIELD_LENGTH = 400;

type Select = (start: number, end: number) => void;

/** JSON whose long strings are cut, since laying out 200 kB of text is what takes time. */
function brief(value: unknown, indent?: number): string {
  const cut = (_key: string, field: unknown): unknown =>
    typeof field === 'string' && field.length > MAX_FIELD_LENGTH
      ? `${field.slice(0, MAX_FIELD_LENGTH)}… (${field.length} characters)`
      : field;
  return JSON.stringify(value, cut, indent);
}

function ProblemView({
  problem,
  text,
  select,
}: {
  problem: Problem;
  text: string;
  select: Select;
}): ReactNode {
  // A problem at the end of the text is shown by what comes before it.
  const end = text.trimEnd().length;
  const isAtEnd = problem.offset >= end;
  const start = isAtEnd
    ? Math.max(text.lastIndexOf('\n', end - 1) + 1, end - EXCERPT_LENGTH)
    : problem.offset;
  const excerpt = text.slice(start, start + EXCERPT_LENGTH).split('\n', 1)[0]!;
  return (
    <button className="card notice problem" onClick={() => select(start, start + excerpt.length)}>
      <span>
        <code>{problem.code}</code> on line {text.slice(0, start).split('\n').length}: {problem.message}
      </span>
      <samp>{excerpt}</samp>
    </button>
  );
}

function summarise({ settled, error }: Replay): string {
  if (!settled) return error ? '' : "Paste a model's reply, or load a sample.";
  const { step, actions, problems } = settled;
  const counted = (count: number, noun: string): string =>
    `${count || 'no'} ${noun}${count === 1 ? '' : 's'}`;
  const found = step.is_final
    ? 'an answer'
    : counted(actions?.length ?? Number(step.action !== null), 'action');
  return `Parsed: ${found}, and ${counted(problems.length, 'problem')}.`;
}

export const Results = memo(function Results({ form, select }: { form: Form; select: Select }): ReactNode {
  const result = replay(form);
  const { events, count, settled, error } = result;
  return (
    <div>
      <p role="status">{summarise(result)}</p>
      {error && (
        <p className="card error" role="alert">
          {error}
        </p>
      )}
      {settled && (
        <>
          {settled.problems.length > 0 && <h2>Problems</h2>}
          {settled.problems.map((problem, index) => (
            <ProblemView key={index} problem={problem} text={form.text} select={select} />
          ))}
          <h2>Settled step</h2>
          <pre className="card step" tabIndex={0}>
            {brief({ ...settled.step, actions: settled.actions }, 2)}
          </pre>
          <h2>
            Events (
            {count > events.length ? `${events.length} of ${count}: later deltas are left out` : count})
          </h2>
          <table>
            <thead>
              <tr>
                <th>Chunk</th>
                <th>Type</th>
                <th>Fields</th>
              </tr>
            </thead>
            <tbody>
              {events.map(({ chunk, event: { type, ...fields } }, index) => (
                <tr key={index} className={type.endsWith('Delta') ? 'muted' : undefined}>
                  <td>{chunk}</td>
                  <td>{type}</td>
                  <td>{type === 'settled' ? '' : brief('text' in fields ? fields.text : fields)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </>
      )}
    </div>
  );
});
