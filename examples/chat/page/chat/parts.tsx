import type { ReactNode } from 'react';
import type { Part } from 'stepstream';

const PROSE_TITLES = { reasoning: 'Reasoning', text: 'Text', thought: 'Thought', reflection: 'Lesson' };

function Plan({ steps }: Extract<Part, { type: 'plan' }>): ReactNode {
  const current = Math.max(
    0,
    steps.findLastIndex(({ status }) => status !== 'waiting'),
  );
  return (
    <ol className="card plan" aria-label="Plan">
      {steps.map(({ text, status, result }, index) => (
        <li key={index} value={index + 1} aria-current={index === current ? 'step' : undefined}>
          <div className="title">
            {text} <span className={`status ${status}`}>{status}</span>
          </div>
          {result && <p className="muted">{result}</p>}
        </li>
      ))}
    </ol>
  );
}

export function PartView({ part }: { part: Part }): ReactNode {
  switch (part.type) {
    case 'tool':
      return (
        <div className="card tool" role="group" aria-label={`Tool ${part.action}`}>
          <div className="title">
            <code>{part.action}</code>
            <span className={`status ${part.status}`}>{part.status}</span>
          </div>
          {part.input && <pre>{part.input}</pre>}
          {part.output !== null && <pre className="output">{part.output}</pre>}
        </div>
      );
    case 'source':
      return <p className="muted">Source: {part.title ?? part.url}</p>;
    case 'plan':
      return <Plan {...part} />;
    case 'rejected':
      return (
        <div className="card notice">
          <p>
            Trial {part.trial} was rejected: {part.feedback}
          </p>
          {part.answer && <blockquote className="muted">{part.answer}</blockquote>}
        </div>
      );
    case 'recovery':
      return <p className="card notice">Asking again: {part.message.split('\n', 1)[0]}</p>;
    default:
      return (
        <details open>
          <summary>{PROSE_TITLES[part.type]}</summary>
          <p>{part.text}</p>
        </details>
      );
  }
}
