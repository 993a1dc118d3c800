import { type ReactNode, useState } from 'react';
import { createReader } from 'stepstream/formats';
import { FILES } from '../../formats.js';
import { Answer } from './answer.js';
import { Status } from './parts.js';

/** A reply with tags: its prose, and a pane for each file, which types out as it streams. */
export function Files({ text, isStreaming }: { text: string; isStreaming: boolean }): ReactNode {
  const [reader] = useState(() => createReader(FILES));
  reader.update(text);
  // Only the end decides a last closer, or a last character that could have begun a tag.
  const result = isStreaming ? undefined : reader.end();
  const nodes = result?.value ?? reader.value ?? [];
  return nodes.map((node, index) => {
    if (typeof node === 'string') return <Answer key={index} text={node} />;
    const path = node.attributes['path'] || 'A file';
    return (
      <section key={index} className="card file" aria-label={path}>
        <div className="title">
          <code>{path}</code>
          <Status status={node.closed ? 'done' : isStreaming ? 'writing' : 'unfinished'} />
        </div>
        <pre>{node.body}</pre>
      </section>
    );
  });
}
