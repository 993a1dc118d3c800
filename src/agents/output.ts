import { type Definition, definitionOf, describeSchema, isFormat } from '../core/formats/definition.js';
import { FieldReader } from '../core/formats/field-reader.js';
import { jsonFormat } from '../core/formats/json/json-format.js';
import { withoutTags } from '../core/formats/reasoning.js';
import type { Format } from '../core/formats/types.js';
import type { JsonSchema } from '../core/json/schema.js';
import { checkReasoningTags } from '../core/text/tokens.js';
import type { ReasoningTags } from '../protocol/step.js';
import type { Language, OutputOption } from './options.js';
import { outputInstructions, outputFeedback } from './output-prompts.js';

const MAX_PROBLEMS_TOLD = 5;

function formatOf(output: OutputOption<unknown>, reasoningTags: ReasoningTags): Format {
  if (isFormat(output)) return output;
  describeSchema(output, 'output');
  // The step parser has limited the answer's length already.
  return jsonFormat(output, { reasoningTags, maxLength: Infinity });
}

/** Asks for an answer in a format, and reads it. */
export class OutputReader {
  readonly definition: Definition;
  /** The sentences that ask the model for the format. */
  readonly prompt: string;
  /** The JSON Schema for a provider's JSON mode, if the answer is one JSON value. */
  readonly schema: JsonSchema | undefined;
  /** The agent's reasoning tags, without those that the format declares as its own. */
  readonly reasoningTags: ReasoningTags;
  readonly #language: Language;

  constructor(
    output: OutputOption<unknown>,
    options: { language?: Language; reasoningTags?: ReasoningTags },
  ) {
    const reasoningTags = checkReasoningTags(options.reasoningTags);
    this.#language = options.language ?? 'en';
    this.definition = definitionOf(formatOf(output, reasoningTags));
    const { declaration } = this.definition;
    this.prompt = outputInstructions(declaration, this.#language);
    this.schema = declaration.kind === 'json' && !declaration.lines ? declaration.jsonSchema : undefined;
    this.reasoningTags = withoutTags(
      reasoningTags,
      declaration.kind === 'tags' ? Object.keys(declaration.tags) : [],
    );
  }

  /** Gives the answer's value, or what to tell the model. */
  async read(answer: string): Promise<{ output: unknown } | { feedback: string }> {
    const reader = new FieldReader(this.definition);
    reader.push(answer);
    const { ok, value, problems } = await reader.endAsync();
    if (ok) return { output: value };
    const faults = problems.slice(0, MAX_PROBLEMS_TOLD).map(({ message }) => message);
    return { feedback: outputFeedback(faults.join(' '), this.definition.declaration, this.#language) };
  }
}
