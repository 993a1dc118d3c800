import { memo, type ReactNode } from 'react';
import Markdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';

const PLUGINS = [remarkGfm];
const COMPONENTS: Components = {
  // Loading an image would send whatever the model put in its address to a stranger.
  img: ({ alt }) => <span className="muted">[image: {alt}]</span>,
  a: ({ href, children }) => (
    <a href={href || undefined} target="_blank" rel="noreferrer">
      {children}
    </a>
  ),
};

/** Markdown, in which HTML stays text. */
export const Answer = memo(function Answer({ text }: { text: string }): ReactNode {
  return (
    <div className="answer">
      <Markdown remarkPlugins={PLUGINS} components={COMPONENTS}>
        {text}
      </Markdown>
    </div>
  );
});
