export { fileMemory, type FileMemoryOptions } from './node/file-memory.js';
export { toNodeHandler } from './node/node-handler.js';
export { writeFileTool } from './node/write-file.js';
export { writeSSE } from './node/write-sse.js';
