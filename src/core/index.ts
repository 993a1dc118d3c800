export { type ErrorCode, StepstreamError } from './errors.js';
export { executeStep, ReActAgentParser } from './execute-step.js';
export { createStepParser, parseStep } from './parse-step.js';
export type { Problem, ProblemCode } from './problems.js';
export type { Tool, ToolCall, Tools } from './tool-lookup.js';
export type { Labels, ParseOptions, Step, StepEvent, StepParser } from './types.js';
