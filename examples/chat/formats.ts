import { jsonFormat, tagFormat } from 'stepstream/formats';
import { z } from 'zod';

// The server asks the model for these formats, and the page reads the answers with them.

export const CARDS = jsonFormat(
  z.object({
    intro: z.string(),
    cards: z.array(z.object({ name: z.string(), text: z.string() })),
  }),
);

export const FILES = tagFormat({ file: { unfence: true } });

/** A search for a card's name. Its times are the server's, in milliseconds since the epoch. */
export interface LookUp {
  name: string;
  start: number;
  end?: number;
  result?: string;
}
