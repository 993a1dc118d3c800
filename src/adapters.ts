export { type AISDKCallOptions, fromAISDKTools } from './adapters/ai-sdk-tools.js';
export { clientTool } from './adapters/client-tool.js';
export { type EarlyStart, earlyStart, type EarlyStartOptions } from './adapters/early-start/early-start.js';
export { fromJSONSchema } from './adapters/json-schema.js';
export { fromLangChainTools } from './adapters/langchain-tools.js';
export { mcpTools } from './adapters/mcp/mcp-tools.js';
export { toolCallMiddleware } from './adapters/middleware.js';
export type { ToolSettings } from './adapters/settings.js';
export { fromUIMessages } from './stream/wire/ai-sdk/ui-messages.js';
