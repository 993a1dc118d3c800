import { checkKeys } from '../../../common/checks.js';
import { invalid } from '../../../common/errors.js';
import type { DialectGrammar } from '../../sink.js';
import type { FunctionTool } from '../../../protocol/model.js';
import type { Dialect, ReasoningTags } from '../../../protocol/step.js';
import { REASONING_TAGS } from '../../text/tokens.js';
import { Engine } from './engine.js';
import { type Family, NAME } from './family.js';
import { DialectLexicon } from './lexicon.js';
import { oneOf } from './pattern.js';
import { toPrompt } from './prompt.js';

export interface DialectOptions {
  /** They give untyped values their types, and say which names an unmarked call may have. An agent supplies its own. */
  tools?: readonly FunctionTool[];
}

/** Lexicons are shared, for what their tables have learned. */
const LEXICONS = new Map<string, DialectLexicon>();
const MAX_LEXICONS = 32;

function lexiconOf(
  name: string,
  families: Family[],
  names: RegExp | undefined,
  tags?: ReasoningTags,
): DialectLexicon {
  const key = JSON.stringify([name, families.some(({ unmarked }) => unmarked) && names?.source, tags]);
  if (!LEXICONS.has(key)) {
    if (LEXICONS.size === MAX_LEXICONS) LEXICONS.clear();
    LEXICONS.set(key, new DialectLexicon(families, names, tags ?? REASONING_TAGS));
  }
  return LEXICONS.get(key)!;
}

/** A dialect that writes as the first family. It also reads the others, into whose forms that family's models slip. */
export function dialectOf(
  families: [Family, ...Family[]],
  options: DialectOptions = {},
  name = families[0].name,
): Dialect {
  checkKeys(options, ['tools'], 'A dialect');
  const { tools } = options;
  if (
    tools !== undefined &&
    !(Array.isArray(tools) && tools.every((tool: Partial<FunctionTool>) => tool?.function?.name))
  ) {
    throw invalid("A dialect's tools must be in OpenAI's function-tool format, as toOpenAITools gives them");
  }
  const declared = tools?.length ? oneOf(tools.map((tool: FunctionTool) => tool.function.name)) : undefined;
  // With no list of tools, any name will do, but only for one who has asked for that very family.
  const names = tools || families.length > 1 ? declared : NAME;
  const usual = lexiconOf(name, families, names);
  const dialect: DialectGrammar = {
    name,
    open(sink, { start, reasoningTags }) {
      const lexicon = reasoningTags ? lexiconOf(name, families, names, reasoningTags) : usual;
      return new Engine(sink, lexicon, tools ?? [], start === 'reasoning');
    },
    withTools: (own) => dialectOf(families, { tools: own }, name) as DialectGrammar,
    toPrompt: (request) => toPrompt(families[0], request),
  };
  return dialect;
}
