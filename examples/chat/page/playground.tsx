import { type ReactNode, useDeferredValue, useMemo, useState } from 'react';
import type { ParseOptions } from 'stepstream';
import { MAX_SHOWN_EVENTS, replay } from './replay.js';

const SAMPLE = `**Thought:** I need the forecast.
**Action:** get_weather
**Action Input:** {"city": "Oslo"}
Observation: Sunny (the model made this up)
Final Answer: It is sunny in Oslo.`;
const CHOICES = { until: ['end', 'observation', 'action'], start: ['text', 'thought', 'reasoning'] };

export function Playground(): ReactNode {
  const [form, setForm] = useState({
    text: SAMPLE,
    size: '8',
    until: 'observation',
    start: 'text',
    labels: '',
  });
  const shown = useDeferredValue(form);
  const { events, count, step, problems, error } = useMemo(
    () =>
      replay(shown.text, Number(shown.size), shown.labels, {
        until: shown.until,
        start: shown.start,
      } as ParseOptions),
    [shown],
  );
  const bind = (
    name: keyof typeof form,
  ): { value: string; onChange(event: { target: { value: string } }): void } => ({
    value: form[name],
    onChange: ({ target }) => setForm({ ...form, [name]: target.value }),
  });

  return (
    <div className="playground">
      <div>
        <label htmlFor="output">Model output, parsed in your browser</label>
        <textarea id="output" rows={9} spellCheck={false} {...bind('text')} />
        <div className="options">
          <label>
            Chunk size <input type="number" min={1} {...bind('size')} />
          </label>
          {(['until', 'start'] as const).map((name) => (
            <label key={name}>
              {name}
              <select {...bind(name)}>
                {CHOICES[name].map((choice) => (
                  <option key={choice}>{choice}</option>
                ))}
              </select>
            </label>
          ))}
        </div>
        <label>
          labels <input placeholder='{"answer": ["Answer"]}' spellCheck={false} {...bind('labels')} />
        </label>
        {error && (
          <p className="card error" role="alert">
            {error}
          </p>
        )}
        <h2>Settled step</h2>
        <pre className="card step">{JSON.stringify(step, null, 2)}</pre>
        <h2>Problems</h2>
        {problems.length === 0 && <p className="muted">None.</p>}
        {problems.map(({ code, offset, message }) => (
          <p key={code} className="card notice">
            <code>{code}</code> at {offset}: {message}
          </p>
        ))}
      </div>
      <div>
        <h2>Events ({count > MAX_SHOWN_EVENTS ? `the first ${MAX_SHOWN_EVENTS} of ${count}` : count})</h2>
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
                <td>{type === 'settled' ? '' : JSON.stringify('text' in fields ? fields.text : fields)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}
