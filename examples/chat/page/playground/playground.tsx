import { type ChangeEvent, type ReactNode, useCallback, useEffect, useRef, useState } from 'react';
import { useStored } from '../storage.js';
import type { Form } from './replay.js';
import { Results } from './results.js';
import { type Format, SAMPLES } from './samples.js';

const TYPING_PAUSE_MS = 150;
const DEFAULTS: Form = {
  text: SAMPLES.labels,
  format: 'labels',
  size: '8',
  maxActions: '',
  until: 'end',
  start: 'text',
  labels: '',
};

interface Option {
  name: Exclude<keyof Form, 'text'>;
  title: string;
  help: string;
  choices?: string[];
}

const OPTIONS: Option[] = [
  {
    name: 'format',
    title: 'Format',
    help: "ReAct labels, or an open model's dialect.",
    choices: Object.keys(SAMPLES),
  },
  { name: 'size', title: 'Chunk size', help: 'Characters in each push. The step never depends on it.' },
  { name: 'maxActions', title: 'maxActions', help: 'Actions in one reply. Default 1, or 16 in a dialect.' },
  {
    name: 'until',
    title: 'until',
    help: 'Where reading stops: at the end, an invented observation or the last action.',
    choices: ['end', 'observation', 'action'],
  },
  {
    name: 'start',
    title: 'start',
    help: 'The field that the prompt left open.',
    choices: ['text', 'thought', 'reasoning'],
  },
  { name: 'labels', title: 'labels', help: 'Other words, as JSON: {"answer": ["Answer"]}' },
];

function OptionField({
  option,
  value,
  onChange,
}: {
  option: Option;
  value: string;
  onChange: (value: string) => void;
}): ReactNode {
  const { name, title, help, choices } = option;
  const props = {
    id: name,
    value,
    'aria-describedby': `${name}-help`,
    onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLSelectElement>) => onChange(target.value),
  };
  return (
    <div>
      <label htmlFor={name}>{title}</label>
      {choices ? (
        <select {...props}>
          {choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        <input spellCheck={false} {...props} />
      )}
      <small id={`${name}-help`} className="muted">
        {help}
      </small>
    </div>
  );
}

export function Playground(): ReactNode {
  const [form, setForm] = useStored('playground', DEFAULTS);
  const [parsed, setParsed] = useState(form);
  useEffect(() => {
    const timer = setTimeout(() => setParsed(form), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [form]);

  // The box keeps its own text: React would write all of it back on each key.
  const box = useRef<HTMLTextAreaElement>(null);
  const [firstText] = useState(form.text);
  const loadSample = (format: Format): void =>
    setForm({ ...form, format, text: (box.current!.value = SAMPLES[format]) });

  const change = (name: keyof Form, value: string): void => {
    const isOwnText = form.text.trim() !== '' && !Object.values(SAMPLES).includes(form.text);
    if (name === 'format' && !isOwnText) loadSample(value as Format);
    else setForm({ ...form, [name]: value });
  };

  const select = useCallback((start: number, end: number): void => {
    const element = box.current!;
    // Focusing scrolls to the caret, but not to a range.
    element.blur();
    element.setSelectionRange(start, start);
    element.focus();
    element.setSelectionRange(start, end);
  }, []);

  return (
    <div className="playground">
      <div>
        <label htmlFor="output">Model output, parsed in your browser</label>
        <textarea
          id="output"
          ref={box}
          rows={9}
          spellCheck={false}
          defaultValue={firstText}
          onChange={({ target }) => change('text', target.value)}
        />
        <button onClick={() => loadSample(form.format)}>Load a sample</button>
        <div className="options">
          {OPTIONS.filter(({ name }) => name !== 'labels' || form.format === 'labels').map((option) => (
            <OptionField
              key={option.name}
              option={option}
              value={form[option.name]}
              onChange={(value) => change(option.name, value)}
            />
          ))}
        </div>
      </div>
      <Results form={parsed} select={select} />
    </div>
  );
}
