import type { ToolTable } from '../tools/tool-table.js';
import type { Language } from './options.js';

const WORDS = {
  en: { schema: 'Input, as JSON Schema', example: 'Example input', none: '(no tools)' },
  zh: { schema: '输入（JSON Schema）', example: '输入示例', none: '（没有工具）' },
};

export function describeTools(tools: ToolTable, language: Language = 'en'): string {
  const words = WORDS[language];
  const lines = [...tools].flatMap(([name, tool]) => {
    const { description, parameters, examples = [] } = tool;
    return [
      description ? `- ${name}: ${description}` : `- ${name}`,
      ...(parameters ? [`  ${words.schema}: ${JSON.stringify(parameters)}`] : []),
      ...examples.map(
        (input) => `  ${words.example}: ${typeof input === 'string' ? input : JSON.stringify(input)}`,
      ),
    ];
  });
  return lines.join('\n') || words.none;
}
