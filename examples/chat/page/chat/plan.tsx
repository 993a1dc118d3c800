import type { ReactNode } from 'react';
import type { Part } from 'stepstream';
import { Parts, Status, statusOf } from './parts.js';

/** A step that failed only because of a call that was denied, or cut off, says so in that call's words. */
function statusOfStep(status: string, parts: Part[]): string {
  const calls = parts.flatMap((part) => (part.type === 'tool' ? statusOf(part) : []));
  if (status !== 'failed' || calls.includes('failed')) return status;
  return calls.find((call) => call === 'may have run' || call === 'denied') ?? status;
}

/** A turn's parts. With a plan, each step shows with its own work and its result. */
export function Work({ parts }: { parts: Part[] }): ReactNode {
  const plan = parts.find((part) => part.type === 'plan');
  if (!plan) return <Parts parts={parts} />;
  const starts = plan.steps.map(({ firstPart }) => firstPart);
  return (
    <>
      <Parts parts={parts.slice(0, starts[0])} />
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
    </>
  );
}
