import { checkKeys } from '../../../common/checks.js';
import { invalid } from '../../../common/errors.js';
import type { DialectGrammar } from '../../sink.js';
import type { FunctionTool } from '../../../protocol/model.js';
import type { Dialect } from '../../../protocol/step.js';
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

function lexiconOf(name: string, families: Family[], names: RegExp | undefined): DialectLexicon {
  const key = families.some(({ unmarked }) => unmarked) ? `${name} ${names?.source}` : name;
  if (!LEXICONS.has(key)) {
    if (LEXICONS.size === MAX_LEXICONS) LEXICONS.clear();
    LEXICONS.set(key, new DialectLexicon(families, names));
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
  const lexicon = lexiconOf(name, families, tools || families.length > 1 ? declared : NAME);
  const dialect: DialectGrammar = {
    name,
    open: (sink, startsInReasoning) => new Engine(sink, lexicon, tools ?? [], startsInReasoning),
    withTools: (own) => dialectOf(families, { tools: own }, name) as DialectGrammar,
    toPrompt: (request) => toPrompt(families[0], request),
  };
  return dialect;
}
