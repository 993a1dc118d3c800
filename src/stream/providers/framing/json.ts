import { parseJson } from '../../../core/json/values.js';
import { ollama } from '../ollama/decoder.js';
import { providerError, streamError } from '../errors.js';
import { type Framing, parsePayload, tooLarge } from './framing.js';
import { incomplete, isErrorPayload, type PayloadDecoder } from '../payload-decoder.js';
import { repeatedJsonParser } from './repeated-json.js';

/** For a body that starts as JSON: Ollama's lines, or else one document where a stream was expected. */
export function jsonFraming(payloads: PayloadDecoder, limit: number): Framing {
  const parseRepeated = repeatedJsonParser();
  let kind: 'unknown' | 'lines' | 'document' = 'unknown';
  let pending = '';

  const append = (text: string): void => {
    pending += text;
    if (pending.length > limit) throw tooLarge(limit);
  };

  const endLine = (isLast: boolean): void => {
    if (kind === 'unknown') kind = ollama.recognises(parseJson(pending) ?? {}) ? 'lines' : 'document';
    if (kind === 'document') return;
    if (pending.trim() && !payloads.reply.isEnded)
      payloads.read(parsePayload(pending, isLast, parseRepeated));
    pending = '';
  };

  return {
    feed(text) {
      let start = 0;
      for (let end; (end = text.indexOf('\n', start)) >= 0; start = end + 1) {
        append(text.slice(start, end));
        endLine(false);
      }
      append(text.slice(start));
    },
    end() {
      endLine(true);
      if (kind === 'lines') return;
      const body = parseJson(pending);
      if (body === undefined) throw incomplete();
      if (isErrorPayload(Array.isArray(body) ? body[0] : body)) throw providerError(body);
      throw streamError('not_a_stream', 'Expected a stream, but the body is one JSON document: ', pending);
    },
  };
}
