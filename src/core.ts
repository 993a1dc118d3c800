export { type ErrorCode, StepstreamError } from './common/errors.js';
export { executeStep, ReActAgentParser } from './tools/execute-step.js';
export { createStepParser, parseStep } from './core/parse-step.js';
export type { Tool, ToolCall, ToolCallWith, Tools } from './protocol/tool.js';
export type {
  Action,
  Dialect,
  Labels,
  ParseOptions,
  Problem,
  ProblemCode,
  Step,
  StepEvent,
  StepParser,
} from './protocol/step.js';
export { chineseLabels } from './core/labels/chinese.js';
