import { type KeyboardEvent, type ReactNode, type UIEvent, useLayoutEffect, useRef, useState } from 'react';
import { TurnView } from './turn.js';
import { useChat } from './use-chat.js';

const AGENTS = { react: 'ReAct', plan: 'Plan-and-Execute', reflexion: 'Reflexion' };
const SUGGESTIONS = ['How do sea otters sleep?', 'What is (25 * 3 + 100) / 7?', 'How high is Mount Fuji?'];

export function Chat({ isScripted }: { isScripted: boolean }): ReactNode {
  const { conversation, timings, send, stop } = useChat();
  const [draft, setDraft] = useState('');
  const [agent, setAgent] = useState('react');
  const isBusy = conversation.at(-1)?.status === 'streaming';
  const log = useRef<HTMLDivElement>(null);
  const input = useRef<HTMLTextAreaElement>(null);
  /** The view follows the reply, unless the reader has scrolled up. */
  const isFollowing = useRef(true);
  useLayoutEffect(() => {
    if (isFollowing.current) log.current?.scrollTo(0, log.current.scrollHeight);
  }, [conversation]);

  const noteScroll = ({ currentTarget: { scrollHeight, scrollTop, clientHeight } }: UIEvent): void => {
    isFollowing.current = scrollHeight - scrollTop - clientHeight < 80;
  };

  const ask = (message: string): void => {
    if (isBusy || !message.trim()) return;
    isFollowing.current = true;
    send(message.trim(), agent);
    setDraft('');
    input.current?.focus();
  };

  const sendOnEnter = (event: KeyboardEvent): void => {
    // Enter also confirms a word in a Chinese or Japanese input method.
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    ask(draft);
  };

  return (
    <div className="chat" onKeyDown={({ key }) => key === 'Escape' && isBusy && stop()}>
      <div className="log" ref={log} role="log" aria-label="Conversation" tabIndex={0} onScroll={noteScroll}>
        {conversation.length === 0 && (
          <div className="welcome">
            <h2>Watch a tool start before the model has finished.</h2>
            {isScripted && (
              <p className="muted">
                No provider is set, so a script plays the model. It does sums and searches three notes, with a
                simulated delay.
              </p>
            )}
            {SUGGESTIONS.map((suggestion) => (
              <button key={suggestion} onClick={() => ask(suggestion)}>
                {suggestion}
              </button>
            ))}
          </div>
        )}
        {conversation.map((turn, index) => (
          <TurnView key={index} turn={turn} steps={timings[index]!} />
        ))}
      </div>
      <div className="composer">
        <textarea
          ref={input}
          aria-label="Message"
          placeholder="Ask something"
          rows={2}
          autoFocus
          value={draft}
          onChange={({ target }) => setDraft(target.value)}
          onKeyDown={sendOnEnter}
        />
        <select aria-label="Agent" value={agent} onChange={({ target }) => setAgent(target.value)}>
          {Object.entries(AGENTS).map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
        <button className="primary" onClick={() => (isBusy ? stop() : ask(draft))}>
          {isBusy ? 'Stop' : 'Send'}
        </button>
      </div>
    </div>
  );
}
