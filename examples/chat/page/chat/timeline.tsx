import { Fragment, type ReactNode } from 'react';
import { type Span, type StepSpan, timeSaved } from './timing.js';

const MAX_TICKS = 4;

function duration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** Round times, a few of them, of which the last is past `elapsed`. */
function ticksFor(elapsed: number): number[] {
  let gap = 250;
  while (gap * MAX_TICKS < elapsed) gap *= 2;
  return Array.from({ length: Math.max(2, Math.ceil(elapsed / gap)) + 1 }, (_, index) => index * gap);
}

export function Timeline({ steps, elapsed }: { steps: StepSpan[]; elapsed: number }): ReactNode {
  const ticks = ticksFor(elapsed);
  const share = (ms: number): string => `${(100 * ms) / ticks.at(-1)!}%`;
  const bar = (className: string, start: number, end = elapsed): ReactNode => (
    <i className={className} style={{ left: share(start), width: share(end - start) }} />
  );
  const note = ({ start, end = elapsed, isStopped }: Span): ReactNode => (
    <span className="note">{isStopped ? 'stopped' : duration(end - start)}</span>
  );
  const saved = steps.reduce((sum, step) => sum + timeSaved(step), 0);

  return (
    <figure className="timeline" aria-label="Timeline">
      <ol>
        {steps.map((step, index) => (
          <Fragment key={index}>
            <li className="reply">
              <span>{step.label}</span>
              <span className="lane">
                {bar('wait', step.start, step.end)}
                {step.firstToken !== undefined && bar('tokens', step.firstToken, step.end)}
              </span>
              {note(step)}
            </li>
            {step.tools.map((tool, toolIndex) => (
              <li key={toolIndex} className="call">
                <code>{tool.name}</code>
                <span className="lane">
                  {bar('run', tool.start, tool.end)}
                  {step.end !== undefined && bar('end', step.end, step.end)}
                </span>
                {note(tool)}
              </li>
            ))}
          </Fragment>
        ))}
        <li className="axis" aria-hidden="true">
          <span />
          <span className="lane">
            {ticks.map((at) => (
              <span key={at} style={{ left: share(at) }}>
                {at / 1000}s
              </span>
            ))}
          </span>
        </li>
      </ol>
      <figcaption>
        <span className="key tokens">model writing</span>
        <span className="key run">tool running</span>
        <span className="key end">end of the stream</span>
        {saved >= 1 && <strong className="lead">Starting tools early saved {duration(saved)}.</strong>}
      </figcaption>
    </figure>
  );
}
