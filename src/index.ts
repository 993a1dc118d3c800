export * from './core/index.js';
export type { Message, MessagePart, Model, ModelChunk, ModelRequest, Usage } from './protocol/model.js';

export type { AgentEvent, RunEvent, ToolEvent } from './protocol/run.js';
export { calculator } from './toolbox/calculator.js';
export { documentSearch } from './toolbox/document-search.js';
export { tavily } from './toolbox/tavily.js';
export { type SearchBackend, type SearchResult, webSearch } from './toolbox/web-search.js';
export { type DefinedTool, defineTool, type ToolDefinition } from './tools/define-tool.js';
export { toOpenAITools } from './tools/function-tools.js';
export type { ActionRequest, Guard, Guards } from './tools/guards.js';
export { ToolRegistry } from './tools/registry.js';
export type { RunToolsOptions } from './tools/scheduler.js';

export { answerText } from './operators/answer-text.js';
export { parseReAct } from './operators/parse-react.js';
export { partialAnswer } from './operators/partial-answer.js';
export { partialArguments } from './operators/partial-arguments.js';
export { runTools } from './operators/run-tools.js';
export { settle } from './operators/settle.js';
export { stepEventStream } from './operators/step-event-stream.js';
export { snapshots } from './operators/snapshots.js';
export { thoughtText } from './operators/thought-text.js';

export type { StreamOptions } from './stream/body-decoder.js';
export { anthropic } from './clients/anthropic.js';
export { gemini } from './clients/gemini.js';
export type { ClientOptions } from './clients/api.js';
export { ollama } from './clients/ollama.js';
export { openaiChat } from './clients/openai-chat.js';
export { openaiResponses } from './clients/openai-responses.js';
export { HttpError } from './stream/errors.js';
export { fromResponse } from './stream/from-response.js';
export { fromStream } from './stream/from-stream.js';
export { modelChunkStream } from './stream/model-chunk-stream.js';

export type { Conversation, Part, Turn } from './sse/conversation.js';
export { readSSE } from './sse/read-sse.js';
export { reduceConversation } from './sse/reduce-conversation.js';
export { toAsyncIterable } from './sse/to-async-iterable.js';
export { type SSEOptions, toSSEResponse } from './sse/to-sse-response.js';
