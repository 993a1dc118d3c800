import { HttpError } from '../errors.js';

/** A way to ask without something that a reply can do without. */
interface Dispensable {
  /** How a server says that it does not take it. */
  refusal: RegExp;
  /** A field of the `ModelRequest`, or else of the body. */
  field: string;
}

const STOP = String.raw`\W{0,2}stop(_?sequences)?\b\W{0,2}`;

const DISPENSABLE: Dispensable[] = [
  { field: 'stream_options', refusal: /stream_options/ },
  {
    field: 'include',
    refusal: /encrypted.content is not supported|\Winclude\W.*(not supported|unknown|unsupported)/i,
  },
  {
    field: 'output',
    refusal:
      /response_format|text\.format|output_config|response.?(mime.?type|json.?schema)|json.?(schema|mode)/i,
  },
  {
    field: 'stop',
    // The bare word is not enough: it turns up in any complaint that quotes a prompt or a finish reason.
    refusal: new RegExp(
      `(not support|unsupported|unknown|unrecogni[sz]ed|unexpected)( (the|request|parameters?|arguments?|field|name|supplied))*:? ?${STOP}(?!_)` +
        `|${STOP}( parameter)? (is|are) not (supported|allowed|permitted)|"body", ?"stop"`,
      'i',
    ),
  },
];

/** The field that an error refuses, if it is one that was sent. */
export function refusedField(error: unknown, sent: Record<string, unknown>): string | undefined {
  if (!(error instanceof HttpError) || (error.status !== 400 && error.status !== 422)) return undefined;
  return DISPENSABLE.find(({ field, refusal }) => sent[field] && refusal.test(error.message))?.field;
}
