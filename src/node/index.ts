export { fileMemory, type FileMemoryOptions } from './file-memory.js';
export { toNodeHandler } from './node-handler.js';
export { writeFileTool } from './write-file.js';
export { writeSSE } from './write-sse.js';
