import { TextBuffer } from '../../../common/text-buffer.js';
import type { Definition } from '../../../core/formats/definition.js';
import type { JsonDefinition } from '../../../core/formats/json/json-format.js';
import { Type } from '../../../core/json/shape.js';
import { parseJson } from '../../../core/json/values.js';
import type { CompiledRules } from '../../../operators/replace/replacer.js';
import { type FieldReplacer, replaceWhole } from '../field-replacer.js';
import { JsonReplacer } from './json-replacer.js';

/** A replacer for a text that should hold JSON. */
export function valueReplacer(rules: CompiledRules, definition: Definition): FieldReplacer {
  const { settings, declaration } = definition as JsonDefinition;
  const holdsObjects = declaration.lines && settings.shape.item(0).takes(Type.Object);
  const shape = holdsObjects ? settings.shape.item(0) : settings.shape;
  const json = new JsonReplacer(rules, shape);
  if (shape.freeTypes & (Type.String | Type.List | Type.Object)) return json;
  // A number or a member of an enum has no brackets that tell it from prose, and appears only when whole anyway.
  const held = new TextBuffer();
  return {
    push(chunk) {
      held.append(chunk);
      return '';
    },
    interrupt() {
      const text = held.take();
      const value = parseJson(text) ?? text.trim();
      return shape.admits(value) ? text : replaceWhole(json, text);
    },
  };
}
