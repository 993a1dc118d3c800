export { chatHandler } from './chat-handler.js';
export type { ChatLimits } from './limits.js';
export { memoryStore } from './memory-store.js';
export type { ChatHandlerOptions, FinishedRun } from './options.js';
export { redisStore } from './redis-store.js';
export type { ChatStore } from './store.js';
