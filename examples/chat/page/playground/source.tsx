import { type ReactNode, useLayoutEffect, useRef } from 'react';
import type { Range } from './text.js';

interface SourceProps {
  text: string;
  marked: Range | undefined;
  onChange: (text: string) => void;
}

/** The box for the text. A place in it is marked, not selected, so that the next key cannot replace it. */
export function Source({ text, marked, onChange }: SourceProps): ReactNode {
  const box = useRef<HTMLTextAreaElement>(null);
  const copy = useRef<HTMLDivElement>(null);

  // The box keeps its own text: React would write all of it back on each key.
  useLayoutEffect(() => {
    if (box.current!.value !== text) box.current!.value = text;
  }, [text]);

  useLayoutEffect(() => {
    if (!marked) return;
    const element = box.current!;
    element.setSelectionRange(marked.start, marked.start);
    element.scrollTop = copy.current!.querySelector('mark')!.offsetTop - element.clientHeight / 2;
    copy.current!.scrollTop = element.scrollTop;
    element.scrollIntoView({ block: 'nearest' });
  }, [marked]);

  return (
    <div className="source">
      {marked && (
        <div ref={copy} aria-hidden="true">
          {text.slice(0, marked.start)}
          <mark>{text.slice(marked.start, marked.end)}</mark>
          {`${text.slice(marked.end)}\n`}
        </div>
      )}
      <textarea
        id="output"
        ref={box}
        rows={9}
        spellCheck={false}
        onChange={({ target }) => onChange(target.value)}
        onScroll={({ currentTarget }) => copy.current?.scrollTo(0, currentTarget.scrollTop)}
      />
    </div>
  );
}
