import { HttpError } from '../errors.js';
import type { ServerCapabilities } from './capabilities.js';
import type { RequestFile } from './request-files.js';

/** A change to a refused request. It is a guess until the server has accepted the request with it. */
export interface Workaround {
  /** Ends the sentence "The server accepted the request…". */
  description: string;
  capabilities?: Partial<ServerCapabilities>;
  leftOut?: RequestFile[];
  /** The cause may lie in what this request holds, so it says nothing of the next. */
  isForOneRequest?: boolean;
}

const STOP = String.raw`\W{0,2}stop(_?sequences)?\b\W{0,2}`;
const SCHEMA =
  /response_format|json.schema|json mode|text\.format|output_config|response_?(json_?)?schema|structured output/i;
const CACHE = /cache_control|prompt_cache_key|prompt caching/i;

const WITHOUT_CACHE = { description: 'without prompt caching', capabilities: { cache: false } };
const WITHOUT_STREAMED_ARGUMENTS = {
  description: 'without streamed arguments',
  capabilities: { streamArguments: false },
};

/** How servers word each refusal, and what to try after it, likeliest first. Every pattern of a row must match. */
const BY_WORDING: (Workaround & { wording: RegExp[] })[] = [
  {
    wording: [/stream_options/],
    description: 'without stream_options',
    capabilities: { stream_options: false },
  },
  {
    wording: [/encrypted.content is not supported|\Winclude\W.*(not supported|unknown|unsupported)/i],
    description: 'without include',
    capabilities: { include: false },
  },
  {
    wording: [
      // The bare word is not enough: it turns up in any complaint that quotes a prompt or a finish reason.
      new RegExp(
        `(not support|unsupported|unknown|unrecogni[sz]ed|unexpected)( (the|request|parameters?|arguments?|field|name|supplied))*:? ?${STOP}(?!_)` +
          `|${STOP}( parameter)? (is|are) not (supported|allowed|permitted)|"body", ?"stop"`,
        'i',
      ),
    ],
    description: 'without stop sequences',
    capabilities: { stop: false },
  },
  {
    wording: [CACHE],
    description: 'with cache marks on blocks only',
    capabilities: { topLevelCacheMark: false },
  },
  { wording: [CACHE], ...WITHOUT_CACHE },
  {
    wording: [/eager_input_streaming|stream_?function_?call_?arguments/i],
    ...WITHOUT_STREAMED_ARGUMENTS,
  },
  {
    wording: [/with a length of 9|length 9|role 'user' after role 'tool'/],
    description: "under Mistral's rules for messages",
    capabilities: { looseHistory: false },
  },
  {
    wording: [/toolConfig field must be defined|without `?tools=/],
    description: 'with the tools of past calls declared',
    capabilities: { callsWithoutTools: false },
  },
  {
    wording: [/thought.?signature/i, /missing/i],
    description: 'with a placeholder for missing signatures',
    capabilities: { unsignedCalls: false },
  },
  {
    wording: [/reasoning_content/, /passed back|missing/i],
    description: 'with reasoning_content in every reply',
    capabilities: { repliesWithoutReasoning: false },
  },
  {
    wording: [/bound to a different conversation|invalid `signature` in `thinking`/i],
    description: 'without the thinking of past replies',
    capabilities: { pastThinking: false },
    isForOneRequest: true,
  },
  {
    wording: [/block_binding|adaptive|binding-controls|anthropic-beta|beta flag/i],
    description: 'without thinking.block_binding',
    capabilities: { blockBinding: false },
  },
  {
    wording: [
      /tool.choice|forc\w+ tool/i,
      /not (be )?(support|enabled|allowed|compatible)|unsupported|incompatible/i,
    ],
    description: 'with the choice of tool in the prompt only',
    capabilities: { forcedToolChoice: false },
  },
  {
    wording: [SCHEMA, /\b(tools|(tool|function).call)/i, /combined|together|both|not support|unsupported/i],
    description: 'without a JSON Schema for the answer beside tools',
    capabilities: { outputSchemaWithTools: false },
  },
  {
    wording: [
      SCHEMA,
      /type is unavailable|model does not support|not supported (with|by|for) this model|extra inputs/i,
    ],
    description: 'without JSON Schema mode',
    capabilities: { outputSchema: false },
  },
  {
    wording: [new RegExp(`${SCHEMA.source}|\\bschemas?\\b|grammar`, 'i')],
    description: "without the answer's JSON Schema",
    capabilities: { outputSchema: false },
    isForOneRequest: true,
  },
];

/** Some servers do not say which field they do not know. */
const UNNAMED_FIELD =
  /(unknown|unrecogni[sz]ed|unexpected|unsupported|invalid|extra|additional) (request )?(field|input|propert|param|argument|key)/i;
const WITHOUT_OPTIONAL_FIELDS: Workaround[] = [
  WITHOUT_STREAMED_ARGUMENTS,
  WITHOUT_CACHE,
  {
    description: 'without any optional field',
    capabilities: { cache: false, streamArguments: false, blockBinding: false },
  },
];

const NAMES_TOKEN_LIMIT = /max_(\w+_)?tokens|(completion|output) tokens|in the (completion|output)/i;
const NAMES_PROMPT_SIZE = /(inputs?|prompt)\W+(tokens|length)|in the messages|context (length|limit|size)/i;
/** A number of four digits or more that is no part of a name, a date or an id. */
const LARGE_NUMBER = /(?<![\w.-])(\d{1,3},\d{3}|\d{4,})(?![\w-])/g;

function smallerTokenLimits({ message, code }: HttpError): Workaround[] {
  if (!NAMES_TOKEN_LIMIT.test(message)) return [];
  const description = 'with a smaller max_tokens';
  // Then the room that is left depends on this request, and no number in the message is a limit on the output.
  if (code === 'context_full' || NAMES_PROMPT_SIZE.test(message))
    return [{ description, capabilities: { maxTokens: 0 }, isForOneRequest: true }];
  // One that is no less than what was asked for changes nothing, and so is passed over.
  const stated = [...message.matchAll(LARGE_NUMBER)].map(([digits]) => Number(digits.replace(',', '')));
  return [...stated.toSorted((a, b) => b - a), 0].map((maxTokens) => ({
    description,
    capabilities: { maxTokens },
  }));
}

const NAMES_A_FILE =
  /(?<![a-z])(image|file|pdf|document|attachment|media|mime|base64|download(ing)?|url)s?(?![a-z])|content\[\]\.type/i;
/** Any other 500 may pass by itself, and then a retry would prove nothing. */
const LLAMA_CPP_FILE = /image input is not supported|failed to load image|cannot make GET request/i;

export function namesAFile({ message, status }: HttpError): boolean {
  return (status === 500 ? LLAMA_CPP_FILE : NAMES_A_FILE).test(message);
}

/** The sets of files that an error casts doubt on, the smallest first, so that as few as possible are lost. */
function suspectFiles(error: HttpError, files: RequestFile[]): RequestFile[][] {
  const earlier = files.filter(({ state }) => state !== 'asked');
  const unanswered = earlier.filter(({ state }) => state === 'unanswered');
  // A tool's long result is for `compact` to shorten.
  if (error.code === 'context_full') return [unanswered.filter(({ message }) => message.role === 'user')];
  // Groq's code for a call that the model wrote badly, which it may not do twice.
  if (error.providerCode === 'tool_use_failed') return [];
  if (!namesAFile(error)) return error.status === 500 ? [] : [unanswered];
  const quoted = earlier.filter(({ part }) => error.message.includes(part.url));
  // Bytes that were once accepted stay good, but an address can expire.
  const doubtful = earlier.filter(({ state, part }) => state === 'unanswered' || !/^data:/i.test(part.url));
  return [quoted, unanswered, doubtful, earlier];
}

function withoutFiles(leftOut: RequestFile[]): Workaround {
  return {
    description: `without ${leftOut.length} of the conversation's files`,
    leftOut,
    isForOneRequest: true,
  };
}

/** What an error suggests trying, likeliest first. */
export function workaroundsFor(error: unknown, files: RequestFile[]): Workaround[] {
  // llama.cpp refuses with a 500.
  if (!(error instanceof HttpError) || ![400, 413, 415, 422, 500].includes(error.status)) return [];
  const { message, status, code } = error;
  const hasUnknownField = status !== 500 && code !== 'context_full' && UNNAMED_FIELD.test(message);
  return [
    ...BY_WORDING.filter(({ wording }) => wording.every((pattern) => pattern.test(message))),
    ...smallerTokenLimits(error),
    ...(hasUnknownField ? WITHOUT_OPTIONAL_FIELDS : []),
    ...suspectFiles(error, files).map(withoutFiles),
  ];
}
