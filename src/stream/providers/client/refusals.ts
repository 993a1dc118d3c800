import { HttpError } from '../errors.js';

/** What a server takes. Each starts as true, and becomes false once the server has refused it. */
export interface Takes {
  stop: boolean;
  stream_options: boolean;
  include: boolean;
  cache: boolean;
  streamArguments: boolean;
  images: boolean;
  files: boolean;
  /** Call ids of any form, and a user's message straight after a result. Mistral's models take neither. */
  looseHistory: boolean;
  /** Past calls in a request that offers no tools. */
  callsWithoutTools: boolean;
  /** The largest `max_tokens`. 0 means that it is less than was asked for, and the server did not say what. */
  maxTokens: number;
}

export const TAKES_ALL: Takes = {
  stop: true,
  stream_options: true,
  include: true,
  cache: true,
  streamArguments: true,
  images: true,
  files: true,
  looseHistory: true,
  callsWithoutTools: true,
  maxTokens: Infinity,
};

const STOP = String.raw`\W{0,2}stop(_?sequences)?\b\W{0,2}`;

/** How servers word each refusal, and what to do without after it. */
const REFUSALS: [RegExp, Partial<Takes>][] = [
  [/stream_options/, { stream_options: false }],
  [
    /encrypted.content is not supported|\Winclude\W.*(not supported|unknown|unsupported)/i,
    { include: false },
  ],
  [
    // The bare word is not enough: it turns up in any complaint that quotes a prompt or a finish reason.
    new RegExp(
      `(not support|unsupported|unknown|unrecogni[sz]ed|unexpected)( (the|request|parameters?|arguments?|field|name|supplied))*:? ?${STOP}(?!_)` +
        `|${STOP}( parameter)? (is|are) not (supported|allowed|permitted)|"body", ?"stop"`,
      'i',
    ),
    { stop: false },
  ],
  [/cache_control|prompt_cache_key|prompt caching/i, { cache: false }],
  [/eager_input_streaming|stream_?function_?call_?arguments/i, { streamArguments: false }],
  [/with a length of 9|length 9|role 'user' after role 'tool'/, { looseHistory: false }],
  [/toolConfig field must be defined|without `?tools=/, { callsWithoutTools: false }],
  [/image input is not supported|unknown variant `image_url`|not support image/i, { images: false }],
  [
    /unknown variant `(input_)?file`|unsupported content\[\]\.type|either text or image_url|'input_file' is not supported/,
    { files: false },
  ],
  [
    // Some servers do not say which field they do not know.
    /(unknown|unrecogni[sz]ed|unexpected|unsupported|invalid|extra|additional) (request )?(field|input|propert|param|argument|key)/i,
    { cache: false, streamArguments: false },
  ],
];

/** The ways to ask for less that an error suggests, likeliest first. */
export function concessionsTo(error: unknown, takes: Takes): Partial<Takes>[] {
  // llama.cpp refuses with a 500.
  if (!(error instanceof HttpError) || ![400, 422, 500].includes(error.status)) return [];
  const { message } = error;
  const concessions = REFUSALS.filter(([wording]) => wording.test(message)).map(([, less]) => less);
  if (/max_tokens|in the (completion|output)/.test(message)) {
    const stated = Number(/> (\d+), which is the maximum/.exec(message)?.[1]);
    concessions.push({ maxTokens: stated < takes.maxTokens ? stated : 0 });
  }
  return concessions;
}
