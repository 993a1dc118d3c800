import './offline.js';
import { ReActSingleInputOutputParser } from '@langchain/classic/agents/react/output_parser';

const langChainParser = new ReActSingleInputOutputParser({ toolNames: ['search'] });

export async function langChain(text) {
  const result = await langChainParser.parse(text);
  return result.returnValues?.output ?? result.toolInput;
}

/** LangChain cannot stream, so its users parse all the text again at each token. */
export async function langChainEachToken(tokens) {
  let text = '';
  let value;
  for (const token of tokens) value = await langChain((text += token)).catch(() => undefined);
  return value;
}
