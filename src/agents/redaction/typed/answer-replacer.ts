import type { Declaration } from '../../../core/formats/definition.js';
import { shapeOf } from '../../../core/json/shape.js';
import { type CompiledRules, TextReplacer } from '../../../operators/replace/replacer.js';
import { JsonReplacer } from './json-replacer.js';

export function answerReplacer(rules: CompiledRules, declaration: Declaration) {
  if (declaration.kind !== 'json') return new TextReplacer(rules);
  const shape = shapeOf(declaration.jsonSchema ?? {});
  return new JsonReplacer(rules, shape);
}
