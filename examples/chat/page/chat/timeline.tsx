import type { ReactNode } from 'react';
import { type Span, type StepSpan, timeSaved, type ToolSpan } from './timing.js';

const MAX_TICKS = 4;
const MAX_NAME_LENGTH = 200;
/** Less than this is no gain worth a word. */
const NOTABLE_MS = 10;

function duration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** Round times, a few of them, of which the last is past `elapsed`. */
function ticksFor(elapsed: number): number[] {
  let gap = 250;
  while (gap * MAX_TICKS < elapsed) gap *= 2;
  return Array.from({ length: Math.max(2, Math.ceil(elapsed / gap)) + 1 }, (_, index) => index * gap);
}

/** The values of a JSON input, without their keys. Any other input is its own name. */
function nameOf(input: string): string {
  const valuesIn = (value: unknown): unknown[] =>
    typeof value === 'object' && value ? Object.values(value).flatMap(valuesIn) : [value];
  try {
    return valuesIn(JSON.parse(input)).join(', ');
  } catch {
    return input;
  }
}

function wasReadyWhenAsked({ askedAt, end }: ToolSpan): boolean {
  return askedAt !== undefined && end !== undefined && end <= askedAt;
}

function describeLead(tool: ToolSpan, reply: StepSpan): string {
  const { start, end, askedAt, hasSideEffects } = tool;
  if (wasReadyWhenAsked(tool))
    return `Prefetched, and ready ${duration(askedAt! - end!)} before the model asked.`;
  if (askedAt !== undefined) return `Prefetched ${duration(askedAt - start)} before the model asked.`;
  if (hasSideEffects) return 'Waited for the whole reply, as it changes things.';
  if (reply.end === undefined || reply.isStopped) return 'Started while the model was writing.';
  const lead = reply.end - start;
  return lead < NOTABLE_MS
    ? 'Started once the reply had ended.'
    : `Started ${duration(lead)} before the reply ended.`;
}

export function Timeline({ steps, elapsed }: { steps: StepSpan[]; elapsed: number }): ReactNode {
  const ticks = ticksFor(elapsed);
  const share = (ms: number): string => `${(100 * ms) / ticks.at(-1)!}%`;
  const bar = (className: string, start: number, end = elapsed): ReactNode => (
    <i className={className} style={{ left: share(start), width: share(end - start) }} />
  );
  const length = ({ start, end = elapsed, isStopped }: Span): string =>
    isStopped ? 'stopped' : duration(end - start);
  const saved = steps.reduce((sum, step) => sum + timeSaved(step), 0);
  const hasGuess = steps.some(({ tools }) => tools.some(({ askedAt }) => askedAt !== undefined));

  return (
    <figure className="timeline" aria-label="Timeline">
      {steps.map((step, index) => (
        <ol key={index}>
          <li className="reply">
            <span className="name">{step.label}</span>
            <span className="lane">{bar('tokens', step.start, step.end)}</span>
            <span className="note">{step.hasFailed ? 'failed' : length(step)}</span>
          </li>
          {step.tools.map((tool, toolIndex) => (
            <li key={toolIndex} className="call">
              <span className="name">
                <code>{tool.name}</code>
                <span>{nameOf(tool.input ?? '').slice(0, MAX_NAME_LENGTH)}</span>
              </span>
              <span className="lane">
                {tool.askedAt !== undefined &&
                  bar('guess', tool.start, Math.min(tool.askedAt, tool.end ?? elapsed))}
                {!wasReadyWhenAsked(tool) && bar('run', tool.askedAt ?? tool.start, tool.end)}
                {step.end !== undefined && bar('end', step.end, step.end)}
              </span>
              <span className="note">{length(tool)}</span>
              <span className="lead">{describeLead(tool, step)}</span>
            </li>
          ))}
        </ol>
      ))}
      <div className="axis" aria-hidden="true">
        <span className="lane">
          {ticks.map((at) => (
            <span key={at} style={{ left: share(at) }}>
              {at / 1000}s
            </span>
          ))}
        </span>
      </div>
      <figcaption>
        <span className="key tokens">model replying</span>
        {hasGuess && <span className="key guess">prefetched</span>}
        <span className="key run">tool running</span>
        <span className="key end">end of the reply</span>
        {saved >= NOTABLE_MS && (
          <strong className="saved">Starting tools early saved {duration(saved)}.</strong>
        )}
      </figcaption>
    </figure>
  );
}
