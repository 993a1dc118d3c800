export { traceRun } from './adapters/otel/trace-run.js';
