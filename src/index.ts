export * from './core.js';
export type { Message, MessagePart, Model, ModelChunk, ModelRequest, Usage } from './protocol/model.js';

export type { RunEvent, ToolEvent } from './protocol/run.js';
export { calculator } from './tools/built-in/calculator.js';
export { documentSearch } from './tools/built-in/document-search.js';
export { tavily } from './tools/built-in/tavily.js';
export { type SearchBackend, type SearchResult, webSearch } from './tools/built-in/web-search.js';
export { defineTool, type ToolDefinition } from './tools/define-tool.js';
export { toOpenAITools } from './tools/function-tools.js';
export type { ActionRequest, DefinedTool, Guard, PrepareCall } from './protocol/tool.js';
export type { Guards } from './tools/guards.js';
export { ToolRegistry } from './tools/registry.js';

export { answerText } from './operators/answer-text.js';
export { parseReAct } from './operators/parse-react.js';
export { partialAnswer } from './operators/partial-answer.js';
export { partialArguments } from './operators/partial-arguments.js';
export { type ArgumentEvent, readArguments } from './operators/read-arguments.js';
export { type FieldsEnd, readFields } from './operators/read-fields.js';
export { createReplacer, type Replacer } from './operators/replace/replacer.js';
export type { ReplaceRule } from './operators/replace/rules.js';
export { replaceText } from './operators/replace-text.js';
export { runTools, type RunToolsOptions } from './operators/run-tools.js';
export { settle } from './operators/settle.js';
export { stepEventStream } from './operators/step-event-stream.js';
export { snapshots } from './operators/snapshots.js';
export { thoughtText } from './operators/thought-text.js';

export type { SourceOptions, StreamOptions } from './stream/providers/body-decoder.js';
export { anthropic } from './stream/providers/anthropic/client.js';
export { gemini } from './stream/providers/gemini/client.js';
export type { ClientOptions } from './stream/providers/client/api.js';
export { ollama } from './stream/providers/ollama/client.js';
export { openaiChat } from './stream/providers/openai-chat/client.js';
export { openaiResponses } from './stream/providers/openai-responses/client.js';
export { HttpError } from './stream/providers/errors.js';
export { fromResponse } from './stream/providers/from-response.js';
export { fromStream } from './stream/providers/from-stream.js';
export { modelChunkStream } from './stream/providers/model-chunk-stream.js';

export type { Conversation, Part, Turn } from './stream/client/conversation.js';
export { readSSE, type SentEvent } from './stream/client/read-sse.js';
export { type ConversationEvent, reduceConversation } from './stream/client/reduce-conversation.js';
export { toAsyncIterable } from './operators/to-async-iterable.js';
export { type SSEOptions, toSSEResponse } from './stream/wire/to-sse-response.js';
