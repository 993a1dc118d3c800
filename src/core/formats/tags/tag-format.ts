import { checkKeys } from '../../../common/checks.js';
import { invalid } from '../../../common/errors.js';
import { isRecord } from '../../json/values.js';
import { StateTable } from '../../text/state-table.js';
import {
  checkFormatOptions,
  type Definition,
  isFormat,
  shapeAt,
  type TagDeclarations,
} from '../definition.js';
import type { JsonDefinition } from '../json/json-format.js';
import { defineNestedJson } from '../nested-json.js';
import { reasoningMatcherFor, withoutTags } from '../reasoning.js';
import type { Format, FormatOptions, Path } from '../types.js';
import { TagLexicon } from './marks.js';
import type { TagOptions, TagTypes } from './node-types.js';
import { TagParser } from './tag-parser.js';
import type { Tag, TagsByName } from './tag.js';

const NAME = /^[\p{L}_][\p{L}\p{N}_.:-]{0,63}$/u;

function checkTag(name: string, options: TagOptions, names: string[]): void {
  if (!NAME.test(name))
    throw invalid(`'${name}' is no tag name. Use up to 64 letters, digits and _.:- with no angle brackets`);
  const subject = `The tag '${name}'`;
  if (!isRecord(options)) throw invalid(`${subject} must be declared with an object, such as {}`);
  checkKeys(options, ['children', 'unfence', 'body'], subject);
  const { children, unfence = false, body } = options as TagOptions;
  if (typeof unfence !== 'boolean') throw invalid(`${subject}: unfence must be true or false`);
  if (children !== undefined && !Array.isArray(children))
    throw invalid(`${subject}: children must be a list of tag names`);
  for (const child of children ?? [])
    if (!names.includes(child as string))
      throw invalid(`${subject} has the child '${child}', which is not declared`);
  if (body !== undefined && !(isFormat(body) && body['~definition'].declaration.kind === 'json'))
    throw invalid(`${subject}: body must come from jsonFormat, as in jsonFormat(schema)`);
  if (children && (body || unfence))
    throw invalid(`${subject} has children, so it cannot have body or unfence`);
}

function tagOf(name: string, index: number, { children, unfence = false, body }: TagOptions): Tag {
  const given = body?.['~definition'] as JsonDefinition | undefined;
  const json = given && {
    definition: defineNestedJson(given.settings.shape, given.settings.whole, given.declaration),
    rules: given.settings,
  };
  const selectors = [name];
  return {
    name,
    index,
    children: children && [...children],
    unfence,
    json,
    selectors,
    proseSelectors: ['', name],
  };
}

/** Only a JSON body can end and yet not be what was asked for. */
function isSound(tags: TagsByName, path: Path, value: unknown, nodes: unknown): boolean {
  const node = (nodes as unknown[])[path[0] as number];
  if (!isRecord(node) || (path.length > 1 && path[1] !== 'body')) return true;
  const { json, children } = tags.get(node['tag'] as string)!;
  const inner = path.slice(2);
  if (json) return shapeAt(json.rules.shape, inner).fits(path.length > 1 ? value : node['body']);
  return !children || inner.length === 0 || isSound(tags, inner, value, node['body']);
}

/** Prose with an app's own tags in it. Only the declared names are tags, and their bodies are taken as they are written. */
export function tagFormat<const Tags extends { [Name in keyof Tags]: TagOptions<keyof Tags & string> }>(
  declared: Tags,
  options: FormatOptions = {},
): Format<TagTypes<Tags>> {
  const { maxLength, reasoningTags } = checkFormatOptions(options, 'tagFormat');
  const entries = isRecord(declared)
    ? Object.entries<TagOptions>(declared as Record<string, TagOptions>)
    : [];
  if (entries.length === 0) throw invalid('tagFormat needs at least one tag, as in tagFormat({ file: {} })');
  const names = entries.map(([name]) => name);
  for (const [name, tag] of entries) checkTag(name, tag, names);
  const tags = new Map(entries.map(([name, tag], index) => [name, tagOf(name, index, tag)]));
  const declarations: TagDeclarations = Object.fromEntries(
    [...tags].map(([name, { children, json }]) => [name, { children, body: json?.definition.declaration }]),
  );
  const settings = { tags, names, reasoningTags: withoutTags(reasoningTags, names) };
  let table = new StateTable(new TagLexicon(names, reasoningMatcherFor(settings.reasoningTags)));
  const definition: Definition = {
    maxLength,
    selectors: names,
    declaration: { kind: 'tags', tags: declarations },
    open: (slot, source, holdsBodies) =>
      new TagParser(settings, (table = table.withRoom()), slot, source, holdsBodies),
    isSound: (path, value, whole) => isSound(tags, path, value, whole),
  };
  return { '~definition': definition };
}
