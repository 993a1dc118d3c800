import type { Declaration, JsonDeclaration, TagDeclarations } from '../core/formats/definition.js';
import type { Language } from './options.js';

interface OutputWording {
  json: string;
  lines: string;
  tags: string;
  labels: string;
  fitting(schema: string): string;
  fittingAsList(schema: string): string;
  fittingAsObject(keys: string, schema: string): string;
  holdsText: string;
  holdsTags(names: string): string;
  holdsJson: string;
  invalidJson(faults: string): string;
  invalidFormat(faults: string): string;
}

const WORDING: Record<Language, OutputWording> = {
  en: {
    json: 'Give your final answer as JSON alone',
    lines: 'Give your final answer as JSON Lines alone, one value on each line',
    tags: 'Write your final answer with these tags, and close each one. Text in a tag is taken as it is, so escape nothing.',
    labels: 'Write your final answer as these fields, each once, with its label at the start of a line.',
    fitting: (schema) => `, fitting this JSON Schema: ${schema}`,
    fittingAsList: (schema) => `. As a list, the values fit this JSON Schema: ${schema}`,
    fittingAsObject: (keys, schema) =>
      `In that order they are the fields ${keys} of this JSON Schema: ${schema}`,
    holdsText: 'holds text',
    holdsTags: (names) => `holds the tags ${names}`,
    holdsJson: 'holds JSON',
    invalidJson: (faults) => `The answer does not fit the schema. ${faults} Answer again, with JSON alone.`,
    invalidFormat: (faults) => `The answer does not fit the format. ${faults} Give the whole answer again.`,
  },
  zh: {
    json: '最终答案只写 JSON',
    lines: '最终答案只写 JSON Lines，每行一个值',
    tags: '最终答案用下列标签来写，每个标签都要闭合。标签里的文本会原样读取，不要转义。',
    labels: '最终答案写成下列字段，每个字段只写一次，标签放在行首。',
    fitting: (schema) => `，并符合这个 JSON Schema：${schema}`,
    fittingAsList: (schema) => `。这些值组成的列表要符合这个 JSON Schema：${schema}`,
    fittingAsObject: (keys, schema) => `它们依次是这个 JSON Schema 的字段 ${keys}：${schema}`,
    holdsText: '里面是文本',
    holdsTags: (names) => `里面是标签 ${names}`,
    holdsJson: '里面是 JSON',
    invalidJson: (faults) => `答案不符合 schema。${faults}请重新作答，只写 JSON。`,
    invalidFormat: (faults) => `答案不符合格式。${faults}请重新给出完整的答案。`,
  },
};

function schemaClause({ jsonSchema, lines }: JsonDeclaration, wording: OutputWording): string {
  if (!jsonSchema) return '';
  const schema = JSON.stringify(jsonSchema);
  return lines ? wording.fittingAsList(schema) : wording.fitting(schema);
}

function describeTags(tags: TagDeclarations, wording: OutputWording): string[] {
  return Object.entries(tags).map(([name, { children, body }]) => {
    const asJson = body && wording.holdsJson + schemaClause(body, wording);
    const asTags = children && wording.holdsTags(children.map((child) => `<${child}>`).join(', '));
    return `<${name}>…</${name}> ${asJson ?? asTags ?? wording.holdsText}`;
  });
}

/** The part of a system prompt that asks for the answer in a format. */
export function outputInstructions(declaration: Declaration, language: Language): string {
  const wording = WORDING[language];
  if (declaration.kind === 'json')
    return (declaration.lines ? wording.lines : wording.json) + schemaClause(declaration, wording);
  if (declaration.kind === 'tags')
    return [wording.tags, ...describeTags(declaration.tags, wording)].join('\n');
  const { labels, jsonSchema } = declaration;
  const lines = [wording.labels, ...Object.values(labels).map(([label]) => `${label} …`)];
  if (jsonSchema)
    lines.push(wording.fittingAsObject(Object.keys(labels).join(', '), JSON.stringify(jsonSchema)));
  return lines.join('\n');
}

/** What a model is told of an answer that does not fit. */
export function outputFeedback(faults: string, { kind }: Declaration, language: Language): string {
  const wording = WORDING[language];
  return kind === 'json' ? wording.invalidJson(faults) : wording.invalidFormat(faults);
}
