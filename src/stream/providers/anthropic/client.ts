import { toDraft2020 } from '../../../core/json/schema.js';
import { isRecord } from '../../../core/json/values.js';
import {
  type Api,
  type Body,
  type ClientOptions,
  COMMON_NAMES,
  type ModelClient,
  type Target,
} from '../client/api.js';
import { PDF, WEB_IMAGES } from '../client/attachments.js';
import type { ServerCapabilities } from '../client/capabilities.js';
import { createClient } from '../client/create-client.js';
import { systemOf } from '../client/turns.js';
import { containerOf, toMessages } from './messages.js';
import { outputSchema } from './output-schema.js';
import { continuingPauses } from './pause-turn.js';

/** Every model since Claude 3.7 can write this much. */
const ANSWER_TOKENS = 32_000;
/** Every model can write this much. */
const FEWEST_TOKENS = 4096;
/** The models before Claude 4.1. */
const NO_SCHEMA_MODE = /claude-(3|(sonnet|opus)-4(-0|[-@]2025))/;
const BLOCK_BINDING_BETA = 'thinking-binding-controls-2026-08-01';

function maxTokens({ model, extra, capabilities }: Target): number {
  const { budget_tokens: budget = 0 } = thinkingOf(extra);
  if (capabilities.maxTokens === 0 || /claude-3-(haiku|sonnet|opus)/.test(model))
    return FEWEST_TOKENS + budget;
  return Math.min(model.includes('claude-3-5') ? 8192 : ANSWER_TOKENS + budget, capabilities.maxTokens);
}

/** From 5.1 on, a model thinks by default, and binds its thinking to all that came before. Only Haiku can be forced to call a tool. */
function isFromClaude51(model: string): boolean {
  const [, major = 0, minor = 0] = /claude-[a-z]+-(\d{1,2})(?:[-.](\d{1,2}))?(?!\d)/.exec(model) ?? [];
  return Number(major) > 5 || (Number(major) === 5 && Number(minor) >= 1);
}

function thinkingOf(fields: Body): { type?: string; budget_tokens?: number; block_binding?: unknown } {
  return fields['thinking'] ?? {};
}

function knownCapabilities({ url, model, extra }: Omit<Target, 'capabilities'>): Partial<ServerCapabilities> {
  const { type: thinking = 'adaptive' } = thinkingOf(extra);
  return {
    callsWithoutTools: false,
    outputSchema: !NO_SCHEMA_MODE.test(model),
    // Servers of open models speak this API too.
    outputSchemaWithTools: url.hostname === 'api.anthropic.com' || model.includes('claude'),
    forcedToolChoice: thinking !== 'enabled' && (!isFromClaude51(model) || model.includes('haiku')),
    blockBinding: isFromClaude51(model) && (thinking === 'adaptive' || thinking === 'enabled'),
  };
}

const MAX_CACHE_MARKS = 4;

/** How many cache marks a request has room for, beside those in the user's `body`. */
function freeCacheMarks(extra: Body): number {
  const blocks = [extra['system'], extra['tools']].flat();
  return MAX_CACHE_MARKS - blocks.filter((block) => isRecord(block) && block['cache_control']).length;
}

const API: Api = {
  provider: 'anthropic',
  baseUrl: 'https://api.anthropic.com',
  version: '/v1',
  path: () => '/messages',
  headers: (apiKey) => ({ 'x-api-key': apiKey, 'anthropic-version': '2023-06-01' }),
  maxStops: Infinity,
  names: COMMON_NAMES,
  capabilities: knownCapabilities,
  history: () => ({
    provider: 'anthropic',
    ids: /^[\w-]+$/,
    hasSeparateSystem: true,
    opensWithUser: true,
    images: WEB_IMAGES,
    supports: ({ isImage, mediaType }) => isImage || mediaType === PDF,
  }),
  body({ turns, stop, tools, output, cacheKey }, target) {
    const { model, extra, capabilities } = target;
    const schema = output && outputSchema(output);
    const system = systemOf(turns);
    const container = containerOf(turns);
    const room = cacheKey === undefined ? 0 : freeCacheMarks(extra);
    // Every mark has the user's `ttl`, since a short one may not come before a long one.
    const mark = room > 0 ? { type: 'ephemeral', ...(extra['cache_control'] as Body) } : undefined;
    return {
      model,
      max_tokens: maxTokens(target),
      // With a mark of its own, new conversations find the tools and the system prompt in the cache.
      system: system && room > 1 ? [{ type: 'text', text: system, cache_control: mark }] : system,
      messages: toMessages(
        turns,
        capabilities.pastThinking,
        capabilities.topLevelCacheMark ? undefined : mark,
      ),
      stop_sequences: stop,
      tools: tools?.map(({ function: { parameters, ...tool } }) => ({
        ...tool,
        input_schema: toDraft2020(parameters),
        eager_input_streaming: capabilities.streamArguments || undefined,
      })),
      output_config: schema && { format: { type: 'json_schema', schema } },
      thinking: capabilities.blockBinding
        ? {
            type: thinkingOf(extra).type ?? 'adaptive',
            block_binding: { prefix_mismatch_behavior: 'drop_block' },
          }
        : undefined,
      // The user's `container` may be an object that lists skills, and is merged with this one.
      container: container && isRecord(extra['container']) ? { id: container } : container,
      cache_control: capabilities.topLevelCacheMark ? mark : undefined,
      stream: true,
    };
  },
  headersFor: (body): Record<string, string> =>
    thinkingOf(body).block_binding ? { 'anthropic-beta': BLOCK_BINDING_BETA } : {},
  forcesCall: ({ tool_choice: choice }) =>
    ['any', 'tool'].includes((choice as Body | undefined)?.['type'] as string),
  toolUse(choice, { tool_choice: own }) {
    if (!choice) return {};
    if (choice === 'none') return { tool_choice: { type: 'none' } };
    const kind =
      typeof choice === 'object' ? { type: 'tool', ...choice } : { type: choice === 'auto' ? 'auto' : 'any' };
    return { tool_choice: { ...(own as object), name: undefined, ...kind } };
  },
};

/** Anthropic's Messages API. */
export function anthropic(options: ClientOptions): ModelClient {
  return createClient(API, options, { wrap: continuingPauses });
}
