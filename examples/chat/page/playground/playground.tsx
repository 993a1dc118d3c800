import { type ReactNode, useCallback, useEffect, useMemo, useRef, useState } from 'react';
import { useStored } from '../storage.js';
import { DEFAULTS, type Form } from './form.js';
import { Options } from './options.js';
import { replay } from './replay.js';
import { Results } from './results.js';
import { type Format, SAMPLES } from './samples.js';
import { Source } from './source.js';
import type { Range } from './text.js';
import { Verdict } from './verdict.js';

const TYPING_PAUSE_MS = 150;

export function Playground(): ReactNode {
  const [form, setForm] = useStored('playground', DEFAULTS);
  /** The user's texts that samples took the place of, the latest first. */
  const [setAside, keep] = useStored<string[]>('set-aside', []);
  const [marked, mark] = useState<Range>();
  const formats = useRef<HTMLSelectElement>(null);
  const [parsed, setParsed] = useState(form);
  const result = useMemo(() => replay(parsed), [parsed]);
  useEffect(() => {
    const timer = setTimeout(() => setParsed(form), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [form]);

  const change = useCallback(
    (fields: Partial<Form>): void => {
      mark(undefined);
      setForm((before) => ({ ...before, ...fields }));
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

  const isOwnText = form.text.trim() !== '' && !Object.values(SAMPLES).includes(form.text);
  const replaceText = (text: string, others: string[]): void => {
    keep(isOwnText ? [form.text, ...others] : others);
    change({ text });
  };
  const restore = (): void => {
    replaceText(setAside[0]!, setAside.slice(1));
    formats.current!.focus();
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
            onChange={({ target }) => {
              const format = target.value as Format;
              change(isOwnText ? { format } : { format, text: SAMPLES[format] });
            }}
          >
            {Object.keys(SAMPLES).map((format) => (
              <option key={format}>{format}</option>
            ))}
          </select>
          <button onClick={() => replaceText(SAMPLES[form.format], setAside)}>Load a sample</button>
          {setAside.length > 0 && <button onClick={restore}>Bring back my text</button>}
        </div>
        <Options form={form} onChange={change} />
      </div>
      <Results result={result} mark={mark} />
    </div>
  );
}
