import type { Labels, ParseOptions } from 'stepstream/core';
import * as dialects from 'stepstream/dialects';
import { type Format, SAMPLES } from './samples.js';

const DIALECTS = { ...dialects };
type Tools = NonNullable<Parameters<typeof dialects.hermes>[0]>['tools'];

/** The playground's fields, as typed. */
export interface Form {
  text: string;
  format: Format;
  size: string;
  maxActions: string;
  until: string;
  start: string;
  labels: string;
  tools: string;
}

export const DEFAULTS: Form = {
  text: SAMPLES.labels,
  format: 'labels',
  size: '8',
  maxActions: '',
  until: 'end',
  start: 'text',
  labels: '',
  tools: '',
};

function readJson(text: string, name: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`The ${name} are not JSON: ${(error as Error).message}`, { cause: error });
  }
}

function readTools(text: string): Tools {
  if (/^\s*[[{]/.test(text)) return [readJson(text, 'tools')].flat() as Tools;
  return text.match(/[^\s,"']+/g)?.map((name) => ({
    type: 'function',
    function: { name, description: '', parameters: { type: 'object' } },
  }));
}

export function optionsOf({ format, maxActions, until, start, labels, tools }: Form): ParseOptions {
  const common = { until, start, maxActions: maxActions ? Number(maxActions) : undefined } as ParseOptions;
  if (format !== 'labels') return { ...common, dialect: DIALECTS[format]({ tools: readTools(tools) }) };
  return { ...common, labels: labels.trim() ? (readJson(labels, 'labels') as Labels) : undefined };
}
