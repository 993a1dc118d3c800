import type { ReactNode } from 'react';
import type { Part } from 'stepstream';
import { Parts, Status, statusOf } from './parts.js';

/** To the agent, a step is done once the model has reported on it, even if the report is of a failure. */
function statusOfStep(status: string, parts: Part[]): string {
  if (status !== 'done') return status;
  const calls = parts.flatMap((part) => (part.type === 'tool' ? statusOf(part) : []));
  if (calls.includes('failed')) return 'a tool failed';
  return calls.find((call) => call === 'may have run' || call === 'denied') ?? status;
}

/** Each step with its own work and its result. `starts` has the index of each one's first part. */
export function Plan({ parts, starts }: { parts: Part[]; starts: number[] }): ReactNode {
  const plan = parts.find((part) => part.type === 'plan');
  if (!plan) return null;
  return (
    <ol className="plan" aria-label="Plan">
      {plan.steps.map(({ text, status, result }, index) => {
        const own = parts.slice(starts[index] ?? parts.length, starts[index + 1]);
        return (
          <li key={index} aria-current={status === 'running' ? 'step' : undefined}>
            <div className="title">
              <span>
                {index + 1}. {text}
              </span>
              <Status status={statusOfStep(status, own)} />
            </div>
            <Parts parts={own} />
            {result && <p className="result">{result}</p>}
          </li>
        );
      })}
    </ol>
  );
}
