export { fromAISDKTools } from './ai-sdk-tools.js';
export { clientTool } from './client-tool.js';
export { fromJSONSchema } from './json-schema.js';
export { fromLangChainTools } from './langchain-tools.js';
export { mcpTools } from './mcp.js';
export { toolCallMiddleware } from './middleware.js';
export type { ToolSettings } from './settings.js';
export { fromUIMessages } from './ui-messages.js';
