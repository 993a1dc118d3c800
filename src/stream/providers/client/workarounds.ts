import { HttpError } from '../errors.js';
import type { ServerCapabilities } from './capabilities.js';
import type { RequestFile } from './request-files.js';

/** A change to a refused request. It is a guess until the server has accepted the request with it. */
export interface Workaround {
  /** Ends the sentence "The server accepted the request…". */
  description: string;
  capabilities?: Partial<ServerCapabilities>;
  leftOut?: RequestFile[];
  /**
   * Where the cause may lie in what this request holds, its capabilities say nothing of other requests, or only of those with
   * the same schema for the answer.
   */
  scope?: 'request' | 'schema';
  /** The error may have passed by itself, so nothing is remembered until the workaround is needed again. */
  needsRepeat?: boolean;
}

const STOP = String.raw`\W{0,2}stop(_?sequences)?\b\W{0,2}`;
const SCHEMA =
  /response.format|json.schema|json mode|text\.format|output_config|response_?(json_?)?schema|structured output/i;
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
    scope: 'request',
  },
  {
    wording: [/block_binding|adaptive|binding-controls|anthropic-beta|beta flag/i],
    description: 'without thinking.block_binding',
    capabilities: { blockBinding: false },
  },
  {
    wording: [/tool.choice/i, /\brequired\b/],
    description: "with the chosen tool's name in the prompt only",
    capabilities: { namedToolChoice: false },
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
    scope: 'schema',
  },
  {
    wording: [
      SCHEMA,
      /type is unavailable|model does not support|not supported (with|by|for) this model|extra inputs/i,
    ],
    description: 'without JSON Schema mode',
    capabilities: { outputSchema: false },
    scope: 'schema',
  },
  {
    wording: [new RegExp(`${SCHEMA.source}|\\bschemas?\\b|grammar`, 'i')],
    description: "without the answer's JSON Schema",
    capabilities: { outputSchema: false },
    scope: 'request',
  },
];

/** Some servers do not say which field they do not know. Vertex only ever says that an argument is invalid. */
const UNKNOWN_FIELD =
  /(unknown|unrecogni[sz]ed|unexpected|unsupported|extra|additional) (request )?(field|input|propert|param|argument|key)|contains an invalid argument/i;
const INVALID_FIELD = /invalid (request )?(field|input|propert|param|argument|key)/i;
const WITHOUT_OPTIONAL_FIELDS: Workaround[] = [
  WITHOUT_STREAMED_ARGUMENTS,
  WITHOUT_CACHE,
  {
    description: 'without any optional field',
    capabilities: { cache: false, streamArguments: false, blockBinding: false },
  },
];

const NAMES_A_BLOCK = /messages\W+\d|\bblocks?\b/i;

function byWording({ message, status }: HttpError): Workaround[] {
  // A cache mark goes on the user's content, so a server that knows the field may still refuse it there.
  const isAboutContent = CACHE.test(message) && NAMES_A_BLOCK.test(message) && !UNKNOWN_FIELD.test(message);
  const rows = BY_WORDING.filter(({ wording }) => wording.every((pattern) => pattern.test(message)));
  return rows.map((row) => ({
    ...row,
    needsRepeat: status === 500,
    ...(isAboutContent && { scope: 'request' }),
  }));
}

function withoutOptionalFields({ message, status, code }: HttpError): Workaround[] {
  if (status === 500 || code === 'context_full') return [];
  if (UNKNOWN_FIELD.test(message)) return WITHOUT_OPTIONAL_FIELDS;
  return INVALID_FIELD.test(message)
    ? WITHOUT_OPTIONAL_FIELDS.map((each) => ({ ...each, needsRepeat: true }))
    : [];
}

const NAMES_TOKEN_LIMIT =
  /max(imum)?[ _]?([a-z]+_)?tokens|(completion|output) tokens|in the (completion|output)/i;
const NAMES_PROMPT_SIZE = /(inputs?|prompt)\W+(tokens|length)|in the messages/i;
const BLAMES_REQUEST = /\b(this|your) (request|prompt|conversation)/i;
const CONTEXT_SIZE = /context.(length|limit|size|window)(\W{1,3}((is|of) )?\d[\d,]*)?/gi;
/** A number of four digits or more that is no part of a name, a date or an id, though it may end a range. */
const LARGE_NUMBER = /(?:(?<![\w.-])|(?<=(?<![\w.-])[01](?:-|\.\.+)))(?:\d{1,3},\d{3}|\d{4,})(?![\w-])/g;

function smallerTokenLimits({ message, status, code }: HttpError, body: string): Workaround[] {
  if (status === 500 || !NAMES_TOKEN_LIMIT.test(message)) return [];
  const limitOf = (maxTokens: number, isModels: boolean): Workaround => ({
    description: 'with a smaller max_tokens',
    capabilities: { maxTokens },
    ...(!isModels && { scope: 'request' }),
  });
  // Then the room that is left depends on this request, and no number in the message is a limit on the output.
  if (NAMES_PROMPT_SIZE.test(message)) return [limitOf(0, false)];
  const rest = message.replace(CONTEXT_SIZE, '');
  const numbers = new Set(rest.match(LARGE_NUMBER)?.map((digits) => Number(digits.replace(',', ''))));
  // One that is more than what was asked for changes nothing, and so is passed over.
  const stated = [...numbers]
    .filter((each) => !body.includes(`"max_tokens":${each},`))
    .toSorted((a, b) => b - a);
  // A model's limit is round, and what a prompt leaves over seldom is. Any further number may be the prompt's size.
  const isRound = (limit: number): boolean =>
    limit % 1024 === 0 || (limit % 1000 === 0 && stated.length === 1);
  if (code === 'context_full')
    return [...stated.filter((each) => each % 1024 === 0), 0].map((each) => limitOf(each, false));
  return [
    ...stated.map((each) => limitOf(each, isRound(each))),
    limitOf(0, !stated.length && rest === message && !BLAMES_REQUEST.test(message)),
  ];
}

const NAMES_A_FILE =
  /(?<![a-z])(image|file|pdf|document|attachment|media|mime|base64|download(ing)?|url)s?(?![a-z])|content\[\]\.type/i;
/** Any other 500 may pass by itself, and then a retry would prove nothing. */
const LLAMA_CPP_FILE = /image input is not supported|failed to load image|cannot make GET request/i;

export function namesAFile({ message, status }: HttpError): boolean {
  return (status === 500 ? LLAMA_CPP_FILE : NAMES_A_FILE).test(message);
}

/** The sets of files that an error casts doubt on, the smallest first, so that as few as possible are lost. */
function suspectFiles(error: HttpError, { files, doubted }: SentRequest): RequestFile[][] {
  const earlier = files.filter(({ state }) => state !== 'asked');
  const unanswered = earlier.filter(({ state }) => state === 'unanswered');
  // A tool's long result is for `compact` to shorten.
  if (error.code === 'context_full') return [unanswered.filter(({ message }) => message.role === 'user')];
  // Groq's code for a call that the model wrote badly, which it may not do twice.
  if (error.providerCode === 'tool_use_failed') return [];
  if (!namesAFile(error)) return error.status === 500 ? [] : [unanswered];
  const quoted = earlier.filter(({ part }) => error.message.includes(part.url));
  // Bytes that were once accepted stay good, but an address can expire.
  const mayHaveExpired = earlier.filter(
    ({ state, part }) => state === 'unanswered' || !/^data:/i.test(part.url),
  );
  return [quoted, unanswered, doubted, mayHaveExpired, earlier];
}

function withoutFiles(leftOut: RequestFile[], { message }: HttpError): Workaround {
  return {
    description: `without ${leftOut.length} of the conversation's files`,
    leftOut,
    scope: 'request',
    needsRepeat: leftOut.some(({ state, part }) => state === 'answered' && !message.includes(part.url)),
  };
}

/** A request that was sent. `doubted` are those of its files that an earlier request had to leave out. */
interface SentRequest {
  body: string;
  files: RequestFile[];
  doubted: RequestFile[];
}

/** What an error suggests trying, likeliest first. */
export function workaroundsFor(error: unknown, sent: SentRequest): Workaround[] {
  // llama.cpp refuses with a 500.
  if (!(error instanceof HttpError) || ![400, 413, 415, 422, 500].includes(error.status)) return [];
  return [
    ...byWording(error),
    ...smallerTokenLimits(error, sent.body),
    ...withoutOptionalFields(error),
    ...suspectFiles(error, sent).map((files) => withoutFiles(files, error)),
  ];
}
