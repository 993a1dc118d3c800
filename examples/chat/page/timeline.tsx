import type { ReactNode } from 'react';
import type { StepTiming } from './timings.js';

function summarise({ toolStart, streamEnd }: StepTiming): string {
  if (streamEnd === undefined) return '';
  return toolStart === undefined
    ? 'no tool'
    : `${Math.max(0, Math.round(streamEnd - toolStart))} ms head start`;
}

function StepRow({ step, number, scale }: { step: StepTiming; number: number; scale: number }): ReactNode {
  const { tokens, ready, toolStart, toolEnd, streamEnd, latest } = step;
  const x = (ms: number): string => `${(99.5 * ms) / scale}%`;
  return (
    <li>
      <span>Step {number}</span>
      <svg aria-hidden="true" height="26">
        <rect className="stream" width={x(streamEnd ?? latest)} y="2" height="10" rx="2" />
        {tokens.map((at) => (
          <rect key={at} className="token" x={x(at)} width="1.5" y="2" height="10" />
        ))}
        {toolStart !== undefined && (
          <rect
            className="run"
            x={x(toolStart)}
            width={x(Math.max((toolEnd ?? latest) - toolStart, scale / 30))}
            y="14"
            height="10"
            rx="2"
          />
        )}
        {ready !== undefined && <rect className="ready" x={x(ready)} width="2" height="26" />}
        {streamEnd !== undefined && <rect className="end" x={x(streamEnd)} width="2" height="26" />}
      </svg>
      <span className="lead">{summarise(step)}</span>
    </li>
  );
}

export function Timeline({ steps }: { steps: StepTiming[] }): ReactNode {
  const scale = Math.max(1000, ...steps.map(({ latest }) => latest));
  return (
    <figure className="timeline" aria-label="Timeline">
      <ol>
        {steps.map((step, index) => (
          <StepRow key={index} step={step} number={index + 1} scale={scale} />
        ))}
      </ol>
      <figcaption>
        <span className="token">tokens</span>
        <span className="ready">actionReady</span>
        <span className="run">tool running</span>
        <span className="end">end of stream</span>
      </figcaption>
    </figure>
  );
}
