import { memo, type ReactNode } from 'react';
import type { Part, Turn } from 'stepstream';
import { Timeline } from './timeline.js';
import type { StepTiming } from './timings.js';

const PROSE_TITLES = {
  reasoning: 'Reasoning',
  text: 'Unlabelled text',
  thought: 'Thought',
  reflection: 'Lesson',
};

function PartView({ part }: { part: Part }): ReactNode {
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
    case 'plan':
      return (
        <ol className="card plan" aria-label="Plan">
          {part.steps.map(({ text, status, result }, index) => (
            <li key={index}>
              <div className="title">
                {text} <span className={`status ${status}`}>{status}</span>
              </div>
              {result && <p className="muted">{result}</p>}
            </li>
          ))}
        </ol>
      );
    case 'rejected':
      return (
        <p className="card notice">
          Trial {part.trial} was rejected: {part.feedback} {part.answer && <s>{part.answer}</s>}
        </p>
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

export const TurnView = memo(function TurnView({
  turn,
  steps,
}: {
  turn: Turn;
  steps: StepTiming[];
}): ReactNode {
  const { task, parts, answer, status, outcome, error } = turn;
  return (
    <article aria-busy={status === 'streaming'}>
      <p className="question">{task}</p>
      {parts.map((part, index) => (
        <PartView key={index} part={part} />
      ))}
      {answer && <p className="answer">{answer}</p>}
      {error && (
        <p className="card error" role="alert">
          {error}
        </p>
      )}
      {outcome && outcome !== 'answered' && (
        <p className="card notice">
          {outcome === 'aborted' ? 'Stopped.' : `The run ended without an answer: ${outcome}.`}
        </p>
      )}
      {steps.length > 0 && <Timeline steps={steps} />}
    </article>
  );
});
