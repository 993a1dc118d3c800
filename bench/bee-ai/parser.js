import '../lib/offline.js';
import { ZodParserField } from 'beeai-framework/parsers/field';
import { LinePrefixParser } from 'beeai-framework/parsers/linePrefix';
import { z } from 'zod';

const anyText = z.string();

export async function beeAi(tokens, listener) {
  const node = (prefix, next, role) => ({ prefix, next, field: new ZodParserField(anyText), ...role });
  const parser = new LinePrefixParser({
    thought: node('Thought:', ['action', 'answer'], { isStart: true }),
    action: node('Action:', ['input']),
    input: node('Action Input:', [], { isEnd: true }),
    answer: node('Final Answer:', [], { isEnd: true }),
  });
  parser.emitter.on('partialUpdate', listener);
  for (const token of tokens) await parser.add(token);
  const { answer, input } = await parser.end();
  return answer ?? input;
}
