import { memo, type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { type FieldReplay, valueAfter } from './field-replay.js';
import { type Mark, placeOf, ProblemView, toJson } from './places.js';
import { shorten, wholeCharacters } from './text.js';

const FRAME_MS = 80;
/** A long text plays several chunks in a frame. */
const MAX_FRAMES = 100;
const MAX_VALUE_LENGTH = 20_000;

interface FieldResultsProps {
  replay: FieldReplay;
  mark: Mark;
}

/** The value after any number of chunks, and where each field was ready. */
export const FieldResults = memo(function FieldResults({ replay, mark }: FieldResultsProps): ReactNode {
  const { text, size, fields, count, result } = replay;
  const chunks = Math.ceil(text.length / size);
  /** It belongs to one replay, so a new text shows whole. */
  const [position, setPosition] = useState<{ replay: FieldReplay; chunk: number; isPlaying?: boolean }>();
  const { chunk = chunks, isPlaying = false } = position?.replay === replay ? position : {};
  const length = Math.min(chunk * size, text.length);
  const value = useMemo(
    () => (replay.result && toJson(valueAfter(replay, length), shorten, 2)) ?? 'No value yet.',
    [replay, length],
  );

  useEffect(() => {
    if (!isPlaying) return undefined;
    const next = Math.min(chunks, chunk + Math.ceil(chunks / MAX_FRAMES));
    const timer = setTimeout(() => setPosition({ replay, chunk: next, isPlaying: next < chunks }), FRAME_MS);
    return () => clearTimeout(timer);
  }, [replay, chunk, chunks, isPlaying]);

  // A value grows at its end.
  const box = useRef<HTMLPreElement>(null);
  useEffect(() => {
    if (position?.replay === replay) box.current!.scrollTop = box.current!.scrollHeight;
  }, [position, replay]);

  if (!result) return <div />;
  const tail = wholeCharacters(text, { start: Math.max(0, length - 30), end: length });
  return (
    <div>
      {result.problems && <h2>Problems</h2>}
      {result.problems?.map((problem, index) => (
        <ProblemView key={index} problem={problem} text={text} mark={mark} />
      ))}
      <h2>The value as it grows</h2>
      <div className="player">
        <button
          onClick={() => setPosition({ replay, chunk: chunk === chunks ? 0 : chunk, isPlaying: !isPlaying })}
        >
          {isPlaying ? 'Pause' : 'Play'}
        </button>
        <input
          type="range"
          aria-label="Chunks read"
          max={chunks}
          value={chunk}
          onChange={({ target }) => setPosition({ replay, chunk: target.valueAsNumber })}
        />
      </div>
      <small className="muted position">
        Chunk {chunk} of {chunks}: <samp>{text.slice(tail.start, length)}</samp>
      </small>
      <pre ref={box} className="card value" tabIndex={0} role="group" aria-label="Value">
        {value.length > MAX_VALUE_LENGTH ? `${value.slice(0, MAX_VALUE_LENGTH)}\n…` : value}
      </pre>
      {count > 0 && (
        <h2>Ready fields ({count > fields.length ? `the first ${fields.length} of ${count}` : count})</h2>
      )}
      {fields.map((field, index) => {
        const { range, when } = placeOf(text, field.offset);
        const readyIn = Math.min(chunks, Math.floor(field.offset / size) + 1);
        return (
          <button
            key={index}
            className={`card place ready ${chunk < readyIn ? 'muted' : ''}`}
            onClick={() => {
              setPosition({ replay, chunk: readyIn });
              mark(range);
            }}
          >
            <span>
              <code>{field.name}</code> was ready {when}
            </span>
            {typeof field.value !== 'object' && <samp>{toJson(field.value, shorten)}</samp>}
          </button>
        );
      })}
    </div>
  );
});
