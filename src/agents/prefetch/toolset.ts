import { isRecord, parseJson } from '../../core/json/values.js';
import { toFunctionTool } from '../../tools/function-tools.js';
import type { ResolvedTool, ToolTable } from '../../tools/tool-table.js';
import { type Guess, isGuessable, type WrittenCall } from './forecast.js';
import { sourceOfValue, type Source, stemsOf, textOf } from './source.js';

const MAX_INPUT_LENGTH = 2000;
const MAX_CHOICES = 16;

export interface KnownCall {
  action: string;
  args: Record<string, unknown>;
}

export function keyOf({ action, args }: KnownCall): string {
  const names = Object.keys(args).toSorted();
  return `${action} ${names.map((name) => `${name}=${textOf(args[name])}`).join('\n')}`;
}

function propertiesOf(tool: ResolvedTool): Record<string, unknown> {
  return toFunctionTool(tool).function.parameters!['properties'] as Record<string, unknown>;
}

/** The program's own tools, whose names are all the words that may be learned. A client names its tools itself. */
export class Toolset {
  readonly guessable: string[];
  readonly vocabulary: ReadonlySet<string>;
  readonly #table: ToolTable;
  readonly #properties = new Map<string, Record<string, unknown>>();

  constructor(table: ToolTable) {
    const own = [...table.values()].filter(({ runsOnClient }) => !runsOnClient);
    for (const tool of own) this.#properties.set(tool.name, propertiesOf(tool));
    const names = [...this.#properties].flatMap(([name, properties]) => [name, ...Object.keys(properties)]);
    this.guessable = own.filter(isGuessable).map(({ name }) => name);
    this.vocabulary = new Set(stemsOf(names.join(' ')));
    this.#table = table;
  }

  /** Whether it describes these tools too. */
  isFor(table: ToolTable): boolean {
    const isSame = ([name, tool]: [string, ResolvedTool]): boolean => {
      const known = this.#table.get(name);
      return (
        known !== undefined &&
        known.parameters === tool.parameters &&
        isGuessable(known) === isGuessable(tool)
      );
    };
    return table.size === this.#table.size && [...table].every(isSame);
  }

  has(name: string): boolean {
    return this.#properties.has(name);
  }

  hasSideEffects(name: string): boolean {
    return this.#table.get(name)?.sideEffects === true;
  }

  /** The values that a tool's schema itself offers, each known by its place there. */
  choicesOf(name: string): Source[] {
    return Object.entries(this.#properties.get(name) ?? {}).flatMap(([property, schema]) => {
      if (!isRecord(schema)) return [];
      const listed: unknown[] = Array.isArray(schema['enum']) ? schema['enum'] : [];
      const choices = [
        schema['default'] ?? schema['const'],
        ...(schema['type'] === 'boolean' ? [true, false] : listed),
      ];
      return choices.slice(0, MAX_CHOICES).flatMap((choice, place) => {
        const text = textOf(choice);
        return text ? sourceOfValue(`${property} ${place}`, text) : [];
      });
    });
  }

  /** Undefined unless the tool and each argument's name are the program's: a model may write anything there. */
  read({ action, input }: WrittenCall): KnownCall | undefined {
    const properties = this.#properties.get(action);
    if (!properties || (input?.length ?? 0) > MAX_INPUT_LENGTH) return undefined;
    if (this.#table.get(action)!.isFunction) return { action, args: input ? { input } : {} };
    const value = parseJson(input || '{}') ?? input;
    const names = Object.keys(properties);
    if (!isRecord(value)) return names.length === 1 ? { action, args: { [names[0]!]: value } } : undefined;
    return Object.keys(value).every((name) => names.includes(name)) ? { action, args: value } : undefined;
  }

  write({ action, args }: KnownCall): Guess & WrittenCall {
    const { isFunction } = this.#table.get(action)!;
    return {
      action,
      input: isFunction ? ((args['input'] as string | undefined) ?? null) : JSON.stringify(args),
    };
  }
}
