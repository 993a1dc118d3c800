import type { Labels, ParseOptions } from 'stepstream/core';
import * as dialects from 'stepstream/dialects';
import {
  type Format,
  SAMPLE_SETTINGS,
  SAMPLES,
  type Setting,
  SETTINGS,
  type FieldFormat,
} from './samples.js';

const DIALECTS = { ...dialects };
type Tool = NonNullable<NonNullable<Parameters<typeof dialects.hermes>[0]>['tools']>[number];

/** The playground's fields, as typed. */
export interface Form {
  text: string;
  format: Format;
  /** The format that the text belongs to. `format` leaves it when the user picks another one's sample. */
  textFormat: Format;
  size: string;
  maxActions: string;
  until: string;
  start: string;
  labels: string;
  tools: string;
  schema: string;
  tags: string;
  /** The labels of `labelFormat`. */
  fields: string;
}

export const DEFAULTS: Form = {
  text: SAMPLES.labels,
  format: 'labels',
  textFormat: 'labels',
  size: '8',
  maxActions: '',
  until: 'end',
  start: 'text',
  labels: '',
  tools: '',
  schema: '',
  tags: '',
  fields: '',
};

/** The form with a format's sample. A setting that the user wrote stays, unless the sample `overwrites` it. */
export function withSample(form: Form, format: Format, overwrites: boolean): Form {
  const sample = { ...form, format, textFormat: format, text: SAMPLES[format] };
  for (const name of SETTINGS) {
    const needed = SAMPLE_SETTINGS[format]?.[name];
    if (!isOwnSetting(form, name) || (overwrites && needed)) sample[name] = needed ?? '';
  }
  return sample;
}

function isOwnSetting(form: Form, name: Setting): boolean {
  return form[name] !== '' && !Object.values(SAMPLE_SETTINGS).some((each) => each[name] === form[name]);
}

export function isOwnText({ text }: Form): boolean {
  return text.trim() !== '' && !Object.values(SAMPLES).includes(text);
}

/** Whether the other form lacks something that the user wrote in this one. */
export function wouldLose(form: Form, other: Form): boolean {
  return isOwnText(form) || SETTINGS.some((name) => isOwnSetting(form, name) && form[name] !== other[name]);
}

export function chunkSizeOf(form: Form): number {
  const size = Number(form.size);
  if (Number.isInteger(size) && size >= 1) return size;
  throw new Error('The chunk size must be a whole number of 1 or more');
}

/** `subject` ends with its verb, as in 'tools are'. */
export function readJson(text: string, subject: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`The ${subject} not JSON: ${(error as Error).message}`, { cause: error });
  }
}

function toTool(entry: unknown): Tool {
  if (typeof entry === 'string')
    return { type: 'function', function: { name: entry, description: '', parameters: { type: 'object' } } };
  if ((entry as Partial<Tool> | null)?.function?.name) return entry as Tool;
  throw new Error(
    'Each tool must be a name, or JSON such as {"type": "function", "function": {"name": "go"}}',
  );
}

export function readTools(text: string): Tool[] | undefined {
  const entries = text.includes('{') ? [readJson(text, 'tools are')].flat() : text.match(/[^\s,"'[\]]+/g);
  return entries?.map(toTool);
}

export function optionsOf({ format, maxActions, until, start, labels, tools }: Form): ParseOptions {
  const common = { until, start, maxActions: maxActions ? Number(maxActions) : undefined } as ParseOptions;
  if (format !== 'labels')
    return {
      ...common,
      dialect: DIALECTS[format as Exclude<Format, FieldFormat | 'labels'>]({ tools: readTools(tools) }),
    };
  return { ...common, labels: labels.trim() ? (readJson(labels, 'labels are') as Labels) : undefined };
}
