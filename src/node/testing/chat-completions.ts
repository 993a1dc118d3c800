import type { FinishChunk, ModelChunk, ModelRequest } from '../../protocol/model.js';
import type { ServedApi } from './served-api.js';

const FINISH_REASONS: Record<FinishChunk['reason'], string> = {
  stop: 'stop',
  length: 'length',
  toolCall: 'tool_calls',
  filtered: 'content_filter',
  malformedCall: 'malformed_function_call',
};

function frame(choice: object | undefined, usage?: object): string {
  const choices = choice ? [{ index: 0, delta: {}, finish_reason: null, ...choice }] : [];
  const payload = { id: 'chatcmpl-scripted', object: 'chat.completion.chunk', created: 0, model: 'scripted' };
  return `data: ${JSON.stringify({ ...payload, choices, usage })}\n\n`;
}

function encode(chunk: ModelChunk): string {
  if (chunk.type === 'toolCall') {
    const { index, id, name } = chunk;
    const call = { index, id, type: id && 'function', function: { name, arguments: chunk.arguments } };
    return frame({ delta: { tool_calls: [call] } });
  }
  if (chunk.type === 'finish') {
    const { inputTokens = 0, outputTokens = 0 } = chunk.usage ?? {};
    const usage = {
      prompt_tokens: inputTokens,
      completion_tokens: outputTokens,
      total_tokens: inputTokens + outputTokens,
    };
    return `${frame({ finish_reason: FINISH_REASONS[chunk.reason] })}${frame(undefined, usage)}data: [DONE]\n\n`;
  }
  if (chunk.type !== 'text' && chunk.type !== 'reasoning') return '';
  return frame({ delta: { [chunk.type === 'text' ? 'content' : 'reasoning_content']: chunk.text } });
}

export const chatCompletions: ServedApi<Partial<ModelRequest>> = {
  toRequest: ({ messages = [], stop, tools }) => ({ messages, stop: stop && [stop].flat(), tools }),
  encoder() {
    let opening = frame({ delta: { role: 'assistant', content: '' } });
    return (chunk) => {
      const frames = opening + encode(chunk);
      opening = '';
      return frames;
    };
  },
};
