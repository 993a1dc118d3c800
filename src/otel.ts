export { traceRun } from './otel/trace-run.js';
