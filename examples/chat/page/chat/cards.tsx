import { type ReactNode, useState } from 'react';
import { createReader } from 'stepstream/formats';
import { CARDS, type LookUp } from '../../formats.js';
import { Status } from './parts.js';

interface CardsProps {
  /** The answer so far. */
  text: string;
  isStreaming: boolean;
  lookUps: LookUp[];
}

/** A typed answer, whose cards fill in as it streams. */
export function Cards({ text, isStreaming, lookUps }: CardsProps): ReactNode {
  const [reader] = useState(() => createReader(CARDS));
  reader.update(text);
  // Until a value is ready, it may have any type that the model gave it.
  const { intro, cards } = reader.value ?? {};
  return (
    <div className="cards">
      <p>{textOf(intro)}</p>
      <ul aria-label="Cards">
        {(Array.isArray(cards) ? cards : []).map((card, index) => {
          const lookUp = lookUps.find(({ name }) => name === card?.name);
          const isReady = reader.isReady(['cards', index]);
          return (
            <li key={index} className="card">
              <div className="title">
                <strong>{textOf(card?.name)}</strong>
                {!isReady && <Status status={isStreaming ? 'writing' : 'unfinished'} />}
              </div>
              <p>{textOf(card?.text)}</p>
              {lookUp && <p className="output">{lookUp.result ?? 'Looking it up…'}</p>}
            </li>
          );
        })}
      </ul>
    </div>
  );
}

const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');
