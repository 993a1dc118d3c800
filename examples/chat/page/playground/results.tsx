import { memo, type ReactNode, useState } from 'react';
import type { Action } from 'stepstream/core';
import { type Fit, type Mark, placeOf, ProblemView, toJson } from './places.js';
import type { Replay } from './replay.js';
import { shorten } from './text.js';

interface CallProps {
  call: Action;
  result: Replay;
  mark: Mark;
  fit: Fit;
}

function CallView({ call, result: { text, readyAt, unclosed }, mark, fit }: CallProps): ReactNode {
  const { range, when } = placeOf(text, readyAt.get(call.id));
  const isUnclosed = unclosed.has(call.id);
  return (
    <button
      className={`card place ${isUnclosed ? 'notice unclosed' : 'ready'}`}
      onClick={() => mark({ ...range })}
    >
      <span>
        <code>{call.action}</code>{' '}
        {isUnclosed ? 'has an input that never closed, so no tool would run.' : `was ready ${when}`}
        {call.doubtful && ' It is doubtful: it may be only an example, so no side effect would run on it.'}
      </span>
      {call.input && <samp>{fit(call.input)}</samp>}
    </button>
  );
}

function Events({ result: { events, count } }: { result: Replay }): ReactNode {
  return (
    <>
      <h2>
        Events ({count > events.length ? `${events.length} of ${count}: later deltas are left out` : count})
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
              <td>{type === 'settled' ? '' : toJson('text' in fields ? fields.text : fields, shorten)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}

export const Results = memo(function Results({ result, mark }: { result: Replay; mark: Mark }): ReactNode {
  const [isWhole, setWhole] = useState(false);
  if (!result.settled) return <div />;
  const { step, actions, problems } = result.settled;
  const fit: Fit = isWhole ? (text) => text : shorten;
  const hasLongField = [...Object.values(step), ...actions.map(({ input }) => input)].some(
    (field) => typeof field === 'string' && shorten(field) !== field,
  );
  return (
    <div>
      {actions.length > 0 && <h2>Calls</h2>}
      {actions.map((call) => (
        <CallView key={call.id} call={call} result={result} mark={mark} fit={fit} />
      ))}
      {problems.length > 0 && <h2>Problems</h2>}
      {problems.map((problem, index) => (
        <ProblemView key={index} problem={problem} text={result.text} mark={mark} />
      ))}
      <h2>Settled step</h2>
      {hasLongField && (
        <button onClick={() => setWhole(!isWhole)}>
          {isWhole ? 'Shorten long fields' : 'Show long fields whole'}
        </button>
      )}
      <pre className="card step">{toJson(step, fit, 2)}</pre>
      <Events result={result} />
    </div>
  );
});
