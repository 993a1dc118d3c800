import { roleOf, splitCall } from '../../json/call-keys.js';
import { Nesting } from '../../json/nesting.js';
import { tryRepair } from '../../json/repair.js';
import { isRecord, parseJson } from '../../json/values.js';
import type { FunctionTool } from '../../../protocol/model.js';
import { declaredBy } from './declared.js';

/** A call names its tool this near to its start. */
const HEAD_LENGTH = 256;
const AS_CODE = /^\[?\s*(?:print\(|call:)?(?:(?:functions|default_api)\.)?([\w.-]+)(?:\[ARGS\]|:)?\s*([({])/;
const AS_ENVELOPE =
  /^(?:```\w*)?[\s[{"']*(?:tool_)?name["':\s]+([\w.-]+)["',\s]+(?:arguments|parameters|args)\b/;
const AS_LABELS = /^Action:\s*([\w.-]+)\s+Action Input:/;
const IN_MARKUP = /(?<=[<=":.>\]]\s?)[\w-]+(?=[>"<[{(:\n]| [\w<]+[=|])/g;
const WRAPPERS = /^(tool|function|action)?_?(calls?|use)?$/;

/** Whether a value is a call to one of the tools, given the keys of each, or a list of such calls. */
function isCall(value: unknown, tools: Map<string, string[]>, depth = 4): boolean {
  if (depth === 0) return false;
  if (Array.isArray(value)) return value.length > 0 && value.every((item) => isCall(item, tools, depth - 1));
  const call = splitCall(value, (name) => tools.has(name));
  if (call) {
    const isArgument = (key: string): boolean => key === 'params' || tools.get(call.name)!.includes(key);
    return call.args !== undefined || call.otherKeys.every(isArgument);
  }
  const fields = Object.entries(isRecord(value) ? value : {}).filter(([key]) => roleOf(key) !== 'metadata');
  if (fields.length !== 1) return false;
  const [key, inner] = fields[0]!;
  if (WRAPPERS.test(key)) return isCall(inner, tools, depth - 1);
  return (
    tools.has(key) && isRecord(inner) && Object.keys(inner).every((each) => tools.get(key)!.includes(each))
  );
}

/** Whether prose begins as a call object that names a known tool, and so is one too broken to have been read. */
export function beginsAsCall(prose: string, tools: readonly FunctionTool[]): boolean {
  const name = AS_ENVELOPE.exec(prose.slice(0, HEAD_LENGTH))?.[1];
  return tools.some((tool) => tool.function.name === name);
}

/** Whether a whole reply is nothing but a call to a known tool: as code, as labels, as JSON or in some markup. */
export function isOnlyCall(reply: string, declared: readonly FunctionTool[]): boolean {
  const start = /^(?:`+(?:\w*\n)?)?\s*/.exec(reply)![0].length;
  const head = reply.slice(start, start + HEAD_LENGTH);
  if (!declared.some((tool) => head.includes(tool.function.name))) return false;
  const tools = new Map(declared.map((tool) => [tool.function.name, [...declaredBy(tool).keys()]]));
  let end = reply.length;
  while (end > start && '`; \n'.includes(reply[end - 1]!)) end--;
  const text = reply.slice(start, end);

  const [opening, name = '', bracket] = AS_CODE.exec(head) ?? AS_LABELS.exec(head) ?? [];
  if (opening && tools.has(name)) {
    const close = bracket ? new Nesting(bracket.charCodeAt(0)).find(text, opening.length, text.length) : -1;
    const rest = text.slice(close + 1).replace(/^[\s,;)\]]+/, '');
    return close < 0 || !rest || tools.has(AS_CODE.exec(rest.slice(0, HEAD_LENGTH))?.[1] ?? '');
  }
  if (/^(\[\s*)?\{/.test(head)) return isCall(parseJson(text) ?? parseJson(tryRepair(text) ?? ''), tools);
  if (!/^(<|\[[A-Z_]+\])/.test(head) || !'>}])'.includes(text.at(-1)!)) return false;
  return [...head.matchAll(IN_MARKUP)].some(([word]) => {
    const keys = tools.get(word);
    return keys?.length === 0 || keys?.some((key) => text.includes(key));
  });
}
