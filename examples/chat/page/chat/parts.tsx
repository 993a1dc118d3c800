import type { ReactNode } from 'react';
import type { Part } from 'stepstream';

type ToolPart = Extract<Part, { type: 'tool' }>;

const PROSE_TITLES = { reasoning: 'Reasoning', text: 'Text', thought: 'Thought', reflection: 'Lesson' };

export function Status({ status }: { status: string }): ReactNode {
  return (
    <span className="status" data-status={status}>
      {status}
    </span>
  );
}

/** These are all `failed` to the reducer, but none is a failure to the user. */
export function statusOf({ status, output, isDenied, resultUnknown }: ToolPart): string {
  if (isDenied) return 'denied';
  if (resultUnknown) return 'may have run';
  return status === 'failed' && output?.startsWith('Skipped') ? 'skipped' : status;
}

function Tool({ part }: { part: ToolPart }): ReactNode {
  const { action, input, output, status, progress, child, isDenied, prefetched } = part;
  return (
    <div className="card tool" role="group" aria-label={`Tool ${action}`}>
      <div className="title">
        <span>
          <code>{action}</code> {prefetched && <small className="muted">prefetched</small>}
        </span>
        <Status status={statusOf(part)} />
      </div>
      {input && <pre>{input}</pre>}
      {child && (
        <div className="child" role="group" aria-label="Sub-agent">
          <Parts parts={child.parts} />
          {status === 'running' && child.answer && <p className="muted">{child.answer}</p>}
        </div>
      )}
      {status === 'running' && progress !== undefined && (
        <pre className="progress">{typeof progress === 'string' ? progress : JSON.stringify(progress)}</pre>
      )}
      {output !== null && (
        <pre className="output">{isDenied ? 'You denied it, so it did not run.' : output}</pre>
      )}
    </div>
  );
}

function PartView({ part }: { part: Part }): ReactNode {
  switch (part.type) {
    case 'tool':
      return <Tool part={part} />;
    case 'plan':
      // `Work` shows it, around the parts of its steps.
      return null;
    case 'source':
      return <p className="muted">Source: {part.title ? `${part.title} (${part.url})` : part.url}</p>;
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

export function Parts({ parts }: { parts: Part[] }): ReactNode {
  return parts.map((part, index) => <PartView key={index} part={part} />);
}
