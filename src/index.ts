export * from './core/index.js';
export type { Message, ModelChunk, ModelRequest, Usage } from './core/model.js';

export type { AgentEvent, ToolEvent } from './core/run-events.js';
export { calculator } from './tools/calculator.js';
export { documentSearch } from './tools/document-search.js';
export { tavily } from './tools/tavily.js';
export { type SearchBackend, type SearchResult, webSearch } from './tools/web-search.js';
export { type DefinedTool, defineTool, type ToolDefinition } from './tools/define-tool.js';
export { toOpenAITools } from './tools/function-tools.js';
export type { ActionRequest, Guard, Guards } from './tools/guards.js';
export { ToolRegistry } from './tools/registry.js';

export { answerText } from './operators/answer-text.js';
export { parseReAct } from './operators/parse-react.js';
export { partialArguments } from './operators/partial-arguments.js';
export { runTools, type RunToolsOptions } from './operators/run-tools.js';
export { settle } from './operators/settle.js';
export { stepEventStream } from './operators/step-event-stream.js';
export { snapshots } from './operators/snapshots.js';
export { thoughtText } from './operators/thought-text.js';

export type { StreamOptions } from './stream/body-reader.js';
export { anthropic } from './stream/clients/anthropic.js';
export { gemini } from './stream/clients/gemini.js';
export type { ClientOptions, Model } from './stream/clients/model.js';
export { ollama } from './stream/clients/ollama.js';
export { openaiChat } from './stream/clients/openai-chat.js';
export { openaiResponses } from './stream/clients/openai-responses.js';
export { HttpError } from './stream/errors.js';
export { fromResponse } from './stream/from-response.js';
export { fromStream } from './stream/from-stream.js';
export { modelChunkStream } from './stream/model-chunk-stream.js';

export type { Conversation, Part, Turn } from './stream/out/conversation.js';
export { readSSE } from './stream/out/read-sse.js';
export { reduceConversation } from './stream/out/reduce-conversation.js';
export { toAsyncIterable } from './stream/out/to-async-iterable.js';
export { type SSEOptions, toSSEResponse } from './stream/out/to-sse-response.js';
