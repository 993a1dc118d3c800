export { type ChatHandler, chatHandler } from './server/chat-handler.js';
export type { Chat, History } from './server/history.js';
export type { ChatLimits } from './server/limits.js';
export { memoryStore } from './server/memory-store.js';
export type { ChatHandlerOptions, FinishedRun } from './server/options.js';
export { postgresHistory } from './server/postgres-history.js';
export { redisStore } from './server/redis/store.js';
export type { ChatStore } from './server/store.js';
export type { UIToolsOf } from './stream/wire/ai-sdk/ui-tools.js';
