import type { Dialect } from '../../protocol/step.js';
import { COHERE } from './cohere.js';
import { DEEPSEEK } from './deepseek.js';
import { dialectOf, type DialectOptions } from './engine/define.js';
import { GEMMA } from './gemma.js';
import { GLM } from './glm.js';
import { HARMONY } from './harmony.js';
import { HERMES } from './hermes.js';
import { INKLING } from './inkling.js';
import { INVOKE } from './invoke.js';
import { KIMI } from './kimi.js';
import { LLAMA } from './llama.js';
import { MINIMAX } from './minimax.js';
import { MISTRAL } from './mistral.js';
import { PYTHONIC } from './pythonic.js';
import { QWEN_XML } from './qwen-xml.js';
import { TOOL_TAGS } from './tool-tags.js';

/** Reads every marked dialect at once, and unmarked calls to the names in `tools`. It prompts as `hermes` does. */
export function anyDialect(options?: DialectOptions): Dialect {
  return dialectOf(
    [
      HERMES,
      QWEN_XML,
      GLM,
      INVOKE,
      HARMONY,
      DEEPSEEK,
      KIMI,
      MISTRAL,
      LLAMA,
      PYTHONIC,
      GEMMA,
      COHERE,
      INKLING,
      MINIMAX,
      TOOL_TAGS,
    ],
    options,
    'any',
  );
}
