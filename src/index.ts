export * from './core.js';
export type { Message, MessagePart, Model, ModelChunk, ModelRequest, Usage } from './protocol/model.js';

export type { RunEvent, ToolEvent } from './protocol/run.js';
export { calculator } from './toolbox/calculator.js';
export { documentSearch } from './toolbox/document-search.js';
export { tavily } from './toolbox/tavily.js';
export { type SearchBackend, type SearchResult, webSearch } from './toolbox/web-search.js';
export { defineTool, type ToolDefinition } from './tools/define-tool.js';
export { toOpenAITools } from './tools/function-tools.js';
export type { ActionRequest, DefinedTool, Guard, PrepareCall } from './protocol/tool.js';
export type { Guards } from './tools/guards.js';
export { ToolRegistry } from './tools/registry.js';

export { answerText } from './operators/answer-text.js';
export { parseReAct } from './operators/parse-react.js';
export { partialAnswer } from './operators/partial-answer.js';
export { partialArguments } from './operators/partial-arguments.js';
export { runTools, type RunToolsOptions } from './operators/run-tools.js';
export { settle } from './operators/settle.js';
export { stepEventStream } from './operators/step-event-stream.js';
export { snapshots } from './operators/snapshots.js';
export { thoughtText } from './operators/thought-text.js';

export type { SourceOptions, StreamOptions } from './providers/body-decoder.js';
export { anthropic } from './providers/anthropic/client.js';
export { gemini } from './providers/gemini/client.js';
export type { ClientOptions } from './providers/client/api.js';
export { ollama } from './providers/ollama/client.js';
export { openaiChat } from './providers/openai-chat/client.js';
export { openaiResponses } from './providers/openai-responses/client.js';
export { HttpError } from './providers/errors.js';
export { fromResponse } from './providers/from-response.js';
export { fromStream } from './providers/from-stream.js';
export { modelChunkStream } from './providers/model-chunk-stream.js';

export type { Conversation, Part, Turn } from './ui/conversation.js';
export { readSSE, type SentEvent } from './ui/read-sse.js';
export { type ConversationEvent, reduceConversation } from './ui/reduce-conversation.js';
export { toAsyncIterable } from './operators/to-async-iterable.js';
export { type SSEOptions, toSSEResponse } from './wire/to-sse-response.js';
