import { invalid } from '../../../common/errors.js';
import { fingerprint } from '../../../common/hash.js';
import { isRecord } from '../../../core/json/values.js';
import { callsOf, upgradeMessage } from '../../../protocol/messages.js';
import type {
  FunctionTool,
  Message,
  MessagePart,
  ModelChunk,
  ModelRequest,
  ToolChoice,
} from '../../../protocol/model.js';
import type { Api, Body, Target } from './api.js';
import { fileKey, filesIn, type RequestFile } from './request-files.js';
import { textPart, toTurns, toWireJson, type WireTurn } from './turns.js';
import { mergeBody, nameOf } from './merge-body.js';
import { objectSchema } from './schemas.js';

const MAX_STEM_LENGTH = 48;
const MAX_CACHE_KEY_LENGTH = 64;
/** Providers refuse these in a request that has no tools. */
const TOOL_SETTINGS = ['tool_choice', 'parallel_tool_calls', 'toolConfig'];

/** Declares the tools of past calls, for a server that refuses such calls otherwise. */
function placeholderTools(messages: Message[]): FunctionTool[] {
  const names = new Set(messages.flatMap(callsOf).map(({ name }) => name));
  const parameters = { type: 'object', properties: {} };
  return [...names].map((name) => ({
    type: 'function',
    function: { name, description: 'Not available.', parameters },
  }));
}

/** Tells the model of a choice that its server cannot be made to enforce. */
function withCallInstruction(turns: WireTurn[], name: string | undefined): WireTurn[] {
  const instruction = name ? `Call the tool ${name} now.` : 'Call one of the tools now.';
  const last = turns.at(-1);
  if (last?.role === 'user')
    return turns.with(-1, { ...last, pieces: [...last.pieces, textPart(`\n\n${instruction}`)] });
  return [...turns, { role: 'user', pieces: [textPart(instruction)], results: [] }];
}

export interface WireRequest {
  body: string;
  /** Those that this body needs, beside the client's own. */
  headers: Record<string, string>;
}

/** Turns one request into a provider's form, and restores the real tool names in its reply. */
export class RequestTranslator {
  /** The files that are sent, unless a workaround leaves them out. */
  readonly files: RequestFile[];
  /** The files that this model refused earlier in the conversation. */
  readonly #refused: RequestFile[];
  readonly #api: Api;
  readonly #host: string;
  readonly #model: string;
  readonly #request: ModelRequest;
  /** The real name behind each that had to be changed. */
  readonly #realNames = new Map<string, string>();
  #schemaKey: string | undefined;

  constructor(api: Api, host: string, model: string, request: ModelRequest) {
    this.#api = api;
    this.#host = host;
    this.#model = model;
    this.#request = request;
    const files = filesIn(request.messages);
    this.#refused = files.filter(
      (file) => file.state !== 'asked' && request.refusedFiles?.includes(this.keyOf(file)),
    );
    this.files = files.filter((file) => !this.#refused.includes(file));
  }

  /** A fingerprint of the answer's schema. */
  get schemaKey(): string {
    return (this.#schemaKey ??= fingerprint(JSON.stringify(this.#request.output ?? null)));
  }

  keyOf(file: RequestFile): string {
    return fileKey(file, this.#host, this.#model);
  }

  request(target: Target, leftOut: RequestFile[]): WireRequest {
    const api = this.#api;
    const { capabilities, extra } = target;
    const { tools: offered = [], output, cache } = this.#request;
    const messages = this.#request.messages.map((message) => this.#message(upgradeMessage(message)));
    const stop = this.#request.stop
      ?.filter((text) => capabilities.stop && text.trim())
      .slice(0, api.maxStops);
    const hasOwnTools = offered.length > 0 || Boolean(extra['tools']);
    const placeholders = hasOwnTools || capabilities.callsWithoutTools ? [] : placeholderTools(messages);
    const tools = [...offered.map((tool) => this.#tool(tool)), ...placeholders];
    const key = capabilities.cache ? cache?.key : undefined;
    const sendsSchema = capabilities.outputSchema && (capabilities.outputSchemaWithTools || !hasOwnTools);

    let turns = toTurns(messages, api.history(target), [...this.#refused, ...leftOut]);
    let choice = placeholders.length ? 'none' : this.#choice(extra);
    const isForced = choice ? choice !== 'auto' && choice !== 'none' : api.forcesCall(extra);
    const name = isForced ? nameOf(choice ?? extra['tool_choice']) : undefined;
    const canForce = capabilities.forcedToolChoice && (!name || capabilities.namedToolChoice);
    if (isForced && hasOwnTools && !canForce) {
      turns = withCallInstruction(turns, name);
      choice = capabilities.forcedToolChoice ? 'required' : 'auto';
    }
    const normalised = {
      turns,
      stop: stop?.length ? stop : undefined,
      tools: tools.length ? tools : undefined,
      output: sendsSchema ? output : undefined,
      cacheKey: key && key.length > MAX_CACHE_KEY_LENGTH ? fingerprint(key) : key,
    };

    const body = mergeBody(api.body(normalised, target), extra);
    for (const field of ['stop', 'stream_options', 'include'] as const)
      if (!capabilities[field]) delete body[field];
    if (body['tools']) Object.assign(body, api.toolUse(choice, body, target));
    else for (const field of TOOL_SETTINGS) delete body[field];
    return { body: toWireJson(body), headers: api.headersFor?.(body) ?? {} };
  }

  chunk(chunk: ModelChunk): ModelChunk {
    if (chunk.type === 'opaque' && this.#api.isShared) return { ...chunk, host: this.#host };
    const name = chunk.type === 'toolCall' && chunk.name && this.#realNames.get(chunk.name);
    return name ? { ...chunk, name } : chunk;
  }

  #choice(extra: Body): ToolChoice | undefined {
    const { toolChoice: choice, messages } = this.#request;
    // If every step had to call a tool, none could answer.
    const hasCalled = messages.at(-1)?.role === 'tool';
    if (choice === undefined) return hasCalled && this.#api.forcesCall(extra) ? 'auto' : undefined;
    if (choice === 'auto' || choice === 'none' || choice === 'required') return choice;
    if (typeof choice?.name === 'string') return this.#withLegalName({ name: choice.name });
    throw invalid("toolChoice must be 'auto', 'none', 'required' or { name }");
  }

  #tool(tool: FunctionTool): FunctionTool {
    const about = this.#withLegalName(tool.function);
    return { ...tool, function: { ...about, parameters: objectSchema(about.parameters ?? {}) } };
  }

  #message(message: Message): Message {
    const { toolCall, toolCalls, parts } = message;
    const isForThis = (part: MessagePart): boolean =>
      part.type !== 'opaque' ||
      (isRecord(part.data) &&
        part.provider === this.#api.provider &&
        (part.host ?? this.#host) === this.#host);
    return {
      ...message,
      toolCall: toolCall && this.#withLegalName(toolCall),
      toolCalls: toolCalls?.map((call) => this.#withLegalName(call)),
      parts: parts?.filter(isForThis),
    };
  }

  /** The fingerprint keeps apart names that differ only in what had to go, and is the same in every request. */
  #withLegalName<Named extends { name: string }>(named: Named): Named {
    if (this.#api.names.test(named.name)) return named;
    const stem = named.name
      .replace(/\W+/g, '_')
      .replace(/^[\d_]+|_+$/g, '')
      .slice(0, MAX_STEM_LENGTH);
    const name = `${stem || 'tool'}_${fingerprint(named.name).split('-')[0]}`;
    this.#realNames.set(name, named.name);
    return { ...named, name };
  }
}
