import { type Attributes, type Span, SpanKind, SpanStatusCode } from '@opentelemetry/api';
import { StepstreamError, toError } from '../../common/errors.js';
import type { FinishChunk, ModelInfo, Usage } from '../../protocol/model.js';
import type { ModelEnd, RunStart, ToolStart } from '../../protocol/run.js';

/** A span as OpenTelemetry's GenAI conventions name and describe it. */
export interface SpanDescription {
  name: string;
  kind: SpanKind;
  attributes: Attributes;
}

const PROVIDERS = new Map([
  ['openai-chat', 'openai'],
  ['openai-responses', 'openai'],
  ['gemini', 'gcp.gemini'],
]);

const FINISH_REASONS: Record<FinishChunk['reason'], string> = {
  stop: 'stop',
  length: 'length',
  toolCall: 'tool_call',
  filtered: 'content_filter',
  malformedCall: 'error',
};

function operation(name: string, subject: string | undefined, attributes: Attributes): SpanDescription {
  return {
    name: subject ? `${name} ${subject}` : name,
    kind: name === 'chat' ? SpanKind.CLIENT : SpanKind.INTERNAL,
    attributes: { 'gen_ai.operation.name': name, ...attributes },
  };
}

export function agentSpan({ agent, name = agent, traceId }: RunStart): SpanDescription {
  return operation('invoke_agent', name, { 'gen_ai.agent.name': name, 'stepstream.trace_id': traceId });
}

export function chatSpan({ provider, model, host, port, isVertex }: Partial<ModelInfo>): SpanDescription {
  return operation('chat', model, {
    'gen_ai.provider.name': isVertex ? 'gcp.vertex_ai' : provider && (PROVIDERS.get(provider) ?? provider),
    // A URL has an IPv6 address in brackets.
    'server.address': host?.replace(/^\[|\]$/g, ''),
    'server.port': port,
    'gen_ai.request.model': model,
    'gen_ai.request.stream': true,
  });
}

export function toolSpan({ id, action, prefetched, leadMs }: ToolStart): SpanDescription {
  return operation('execute_tool', action, {
    'gen_ai.tool.name': action,
    'gen_ai.tool.type': 'function',
    'gen_ai.tool.call.id': id,
    'stepstream.prefetched': prefetched,
    'stepstream.lead_ms': leadMs,
  });
}

/** It is no `execute_tool`, so that those still count the model's calls. */
export function guessSpan({ action }: { action: string }): SpanDescription {
  return { name: `prefetch ${action}`, kind: SpanKind.INTERNAL, attributes: { 'gen_ai.tool.name': action } };
}

export function usageAttributes(usage: Usage | undefined): Attributes {
  return {
    'gen_ai.usage.input_tokens': usage?.inputTokens,
    'gen_ai.usage.output_tokens': usage?.outputTokens,
    'gen_ai.usage.cache_read.input_tokens': usage?.cachedTokens,
    'gen_ai.usage.cache_write.input_tokens': usage?.cacheWriteTokens,
    'gen_ai.usage.reasoning.output_tokens': usage?.reasoningTokens,
  };
}

export function replyAttributes({ model, usage, finishReason }: ModelEnd): Attributes {
  return {
    'gen_ai.response.model': model,
    'gen_ai.response.finish_reasons': finishReason && [FINISH_REASONS[finishReason]],
    ...usageAttributes(usage),
  };
}

/** An error's message can quote a prompt or a secret, so only its kind is recorded. */
export function markFailed(span: Span, error: unknown): void {
  span.setStatus({ code: SpanStatusCode.ERROR });
  span.setAttribute('error.type', error instanceof StepstreamError ? error.code : toError(error).name);
}
