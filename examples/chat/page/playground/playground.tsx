import { type ReactNode, useCallback, useEffect, useMemo, useRef, useState } from 'react';
import { useStored } from '../storage.js';
import { type FieldReplay, replayFields } from './field-replay.js';
import { FieldResults } from './field-results.js';
import { DEFAULTS, type Form, isOwnText, withSample, wouldLose } from './form.js';
import { Options } from './options.js';
import { type Replay, replay } from './replay.js';
import { Results } from './results.js';
import { FIELD_FORMATS, type Format, isFieldFormat, SAMPLES, titleOf } from './samples.js';
import { Source } from './source.js';
import type { Range } from './text.js';
import { Verdict } from './verdict.js';

const TYPING_PAUSE_MS = 150;
const GROUPS = {
  "An app's format": FIELD_FORMATS,
  'A step, with its calls': Object.keys(SAMPLES).filter((format) => !isFieldFormat(format)),
};

const read = (form: Form): Replay | FieldReplay =>
  isFieldFormat(form.format) ? replayFields(form) : replay(form);

export function Playground(): ReactNode {
  const [form, setForm] = useStored('playground', DEFAULTS);
  /** The user's texts that samples took the place of, each with its format and options. The first comes back next. */
  const [setAside, keep] = useStored<Form[]>('set-aside', []);
  const [marked, mark] = useState<Range>();
  const formats = useRef<HTMLSelectElement>(null);
  const [parsed, setParsed] = useState(form);
  const result = useMemo(() => read(parsed), [parsed]);
  useEffect(() => {
    const timer = setTimeout(() => setParsed(form), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [form]);

  const change = useCallback(
    (fields: Partial<Form>): void => {
      mark(undefined);
      setForm((before) => ({ ...before, textFormat: fields.format ?? before.format, ...fields }));
    },
    [setForm],
  );
  const takeHint = useCallback(
    (format: Format): void => {
      change({ format });
      formats.current!.focus();
    },
    [change],
  );

  const lostTo = (other: Form): Form[] =>
    wouldLose(form, other) ? [{ ...form, format: form.textFormat }] : [];
  const loadSample = (): void => {
    const sample = withSample(form, form.format, true);
    keep([...lostTo(sample), ...setAside]);
    change(sample);
  };
  const restore = (): void => {
    const [next, ...others] = setAside;
    const waiting = [...others, ...lostTo(next!)];
    keep(waiting);
    change(next!);
    if (waiting.length === 0) formats.current!.focus();
  };
  const chooseFormat = (format: Format): void => {
    if (!isOwnText(form)) return change(withSample(form, format, false));
    const tried = read({ ...form, format });
    const fits = 'fields' in tried ? tried.result?.ok : tried.readyAt.size > 0;
    change({ format, textFormat: fits ? format : form.textFormat });
  };

  return (
    <div className="playground">
      <div>
        <label htmlFor="output">Model output, parsed in your browser</label>
        <Source text={form.text} marked={marked} onChange={(text) => change({ text })} />
        <Verdict form={parsed} result={result} onFormat={takeHint} />
        <div className="toolbar">
          <label htmlFor="format">Format</label>
          <select
            id="format"
            ref={formats}
            value={form.format}
            onChange={({ target }) => chooseFormat(target.value as Format)}
          >
            {Object.entries(GROUPS).map(([label, names]) => (
              <optgroup key={label} label={label}>
                {names.map((name) => (
                  <option key={name} value={name}>
                    {titleOf(name)}
                  </option>
                ))}
              </optgroup>
            ))}
          </select>
          <button onClick={loadSample}>Load a sample</button>
          {setAside.length > 0 && <button onClick={restore}>Bring back my text</button>}
        </div>
        <Options form={form} onChange={change} />
      </div>
      {'fields' in result ? (
        <FieldResults replay={result} mark={mark} />
      ) : (
        <Results result={result} mark={mark} />
      )}
    </div>
  );
}
