export { type ErrorCode, StepstreamError } from '../common/errors.js';
export { executeStep, ReActAgentParser } from '../tools/execute-step.js';
export { createStepParser, parseStep } from './parse-step.js';
export type { Problem, ProblemCode } from './problems.js';
export type { Tool, ToolCall, Tools } from '../tools/lookup.js';
export type { Labels, ParseOptions, Step, StepEvent, StepParser } from '../protocol/step.js';
