export { type ErrorCode, StepstreamError } from './common/errors.js';
export { jsonFormat, type JsonFormatOptions } from './core/formats/json/json-format.js';
export { labelFormat } from './core/formats/labels/label-format.js';
export type { TagOptions } from './core/formats/tags/node-types.js';
export { tagFormat } from './core/formats/tags/tag-format.js';
export { createReader, read, type Reader } from './core/formats/reader.js';
export type {
  DeepPartial,
  FieldEvent,
  Format,
  FormatOptions,
  FormatProblem,
  FormatProblemCode,
  Path,
  ReadResult,
} from './core/formats/types.js';
