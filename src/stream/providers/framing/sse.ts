import { createParser } from 'eventsource-parser';
import { parseJson } from '../../../core/json/values.js';
import { providerError, streamError } from '../errors.js';
import { type Framing, parsePayload, tooLarge } from './framing.js';
import { incomplete, isErrorPayload, type PayloadDecoder } from '../payload-decoder.js';
import { repeatedJsonParser } from './repeated-json.js';

/** Ends every line with a line feed. The parser is quadratic in a piece that has both kinds of ending, or the other. */
export function withLineFeeds(feed: (text: string) => void): (text: string) => void {
  let isAfterReturn = false;
  return (piece) => {
    if (!piece) return;
    const text = isAfterReturn && piece.startsWith('\n') ? piece.slice(1) : piece;
    const hasReturn = text.includes('\r');
    isAfterReturn = hasReturn && text.endsWith('\r');
    feed(hasReturn ? text.replace(/\r\n?/g, '\n') : text);
  };
}

export function sseFraming(payloads: PayloadDecoder, limit: number): Framing {
  const parseRepeated = repeatedJsonParser();
  let isFlushing = false;
  let sawEvent = false;
  /** Lines since the last event that are not SSE. Gemini reports an error that way. */
  let stray = '';

  const readStray = (line: string): void => {
    stray += `${line}\n`;
    if (stray.length > limit) throw tooLarge(limit);
    if (line.startsWith('error:')) throw providerError(parseJson(line.slice(6)) ?? line.slice(6));
    if (/^(\{.*)?\}\s*$/.test(line)) {
      const body = parseJson(stray);
      if (isErrorPayload(body)) throw providerError(body);
      stray = '';
    }
  };

  const parser = createParser({
    // Room for the field's name, so that only the length of the data decides.
    maxBufferSize: limit + 64,
    onEvent({ event, data }) {
      if (payloads.reply.isEnded) return;
      if (data.length > limit) throw tooLarge(limit);
      sawEvent = true;
      stray = '';
      if (event === 'error') throw providerError(parseJson(data) ?? data);
      if (data.startsWith('[DONE]')) payloads.done();
      else if (event && !isFlushing && !data.startsWith('{')) return;
      else if (data || isFlushing) payloads.read(parsePayload(data, isFlushing, parseRepeated));
    },
    onError({ type, line }) {
      if (payloads.reply.isEnded) return;
      if (type === 'max-buffer-size-exceeded') throw tooLarge(limit);
      if (type === 'unknown-field') readStray(line ?? '');
    },
  });

  return {
    feed: withLineFeeds((text) => parser.feed(text)),
    end() {
      // Some servers leave out the blank line after the last event.
      isFlushing = true;
      parser.feed('\n\n');
      if (!stray || payloads.reply.isEnded) return;
      if (sawEvent || ['data', 'event'].some((field) => field.startsWith(stray.trim()))) throw incomplete();
      throw streamError('not_a_stream', 'Expected a stream, but the body is plain text: ', stray);
    },
  };
}
