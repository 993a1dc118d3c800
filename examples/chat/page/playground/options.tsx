import { type ChangeEvent, type ReactNode, useState } from 'react';
import type { Form } from './form.js';
import { isFieldFormat } from './samples.js';

interface Option {
  name: Exclude<keyof Form, 'text' | 'format'>;
  title?: string;
  help: string;
  choices?: string[];
  isWide?: true;
  /** It is a box of this many lines. */
  rows?: number;
  /** Why it does nothing as the form stands, if that is so. */
  whyIdle?: (form: Form) => string | false;
}

const OPTIONS: Option[] = [
  { name: 'size', title: 'Chunk size', help: 'Characters in each push. The result never depends on it.' },
  { name: 'maxActions', help: 'Actions in one reply. Default 1, or 16 in a dialect.' },
  {
    name: 'until',
    help: 'Where reading stops: at the end, an invented observation or the last action.',
    choices: ['end', 'observation', 'action'],
    whyIdle: ({ format, until }) =>
      format !== 'labels' && until === 'observation' && 'a dialect has no Observation label',
  },
  {
    name: 'start',
    help: 'The field that the prompt left open.',
    choices: ['text', 'thought', 'reasoning'],
    whyIdle: ({ format, start }) =>
      format !== 'labels' && start === 'thought' && 'a dialect has no Thought label',
  },
  {
    name: 'tools',
    help: "Names with commas between them, or JSON in OpenAI's format. A call with no marker must name one.",
    isWide: true,
    whyIdle: ({ format }) => format === 'labels' && 'only a dialect needs to know the tools',
  },
  {
    name: 'labels',
    help: 'Other words, as JSON: {"answer": ["Answer"]}',
    isWide: true,
    whyIdle: ({ format }) => format !== 'labels' && 'a dialect reads no labels',
  },
];

const SCHEMA: Option = {
  name: 'schema',
  title: 'JSON Schema',
  help: 'It may be left empty. It gives values their types, and checks the result.',
  rows: 4,
};

/** What each of an app's formats is made from. */
const DECLARATIONS: Partial<Record<Form['format'], Option[]>> = {
  jsonFormat: [SCHEMA],
  tagFormat: [
    {
      name: 'tags',
      title: 'Tags',
      help: 'Names with commas between them, or JSON: {"all": {"children": ["file"]}, "file": {"unfence": true}}. For a JSON body, give a tag "json": its JSON Schema, or null.',
      rows: 2,
    },
  ],
  labelFormat: [
    {
      name: 'fields',
      title: 'Labels',
      help: 'Labels with commas between them, or JSON: {"score": ["Score:", "Rating:"]}',
      rows: 2,
    },
    SCHEMA,
  ],
};

interface OptionsProps {
  form: Form;
  onChange: (fields: Partial<Form>) => void;
}

function OptionField({ option, form, onChange }: OptionsProps & { option: Option }): ReactNode {
  const { name, title = name, help, choices, isWide, rows, whyIdle } = option;
  const reason = whyIdle?.(form);
  const props = {
    id: name,
    value: form[name],
    'aria-describedby': `${name}-help`,
    onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement>) =>
      onChange({ [name]: target.value }),
  };
  return (
    <div className={isWide ? 'option wide' : 'option'}>
      <label htmlFor={name}>{title}</label>
      {choices ? (
        <select {...props}>
          {choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : rows ? (
        <textarea rows={rows} spellCheck={false} {...props} />
      ) : (
        <input spellCheck={false} {...props} />
      )}
      <small id={`${name}-help`} className={reason && form[name] ? 'idle' : 'muted'}>
        {reason ? `This does nothing here: ${reason}.` : help}
      </small>
    </div>
  );
}

export function Options(props: OptionsProps): ReactNode {
  // In one column, open options would stand between the text and its results.
  const [startsOpen] = useState(() => matchMedia('(width >= 48rem)').matches);
  const { format } = props.form;
  const fieldsOf = (options: Option[]): ReactNode =>
    options.map((option) => <OptionField key={option.name} option={option} {...props} />);
  return (
    <>
      {fieldsOf(DECLARATIONS[format] ?? [])}
      <details open={startsOpen}>
        <summary>Options</summary>
        <div className="options">{fieldsOf(isFieldFormat(format) ? OPTIONS.slice(0, 1) : OPTIONS)}</div>
      </details>
    </>
  );
}
