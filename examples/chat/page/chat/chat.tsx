import { type KeyboardEvent, type ReactNode, useEffect, useRef, useSyncExternalStore } from 'react';
import { useStored } from '../storage.js';
import { type AgentName, AGENTS } from './api.js';
import type { ChatSession } from './session.js';
import { TurnView } from './turn.js';
import { useFollow } from './use-follow.js';

interface ChatProps {
  session: ChatSession;
  suggestions: string[];
  isShown: boolean;
}

export function Chat({ session, suggestions, isShown }: ChatProps): ReactNode {
  const exchanges = useSyncExternalStore(session.subscribe, session.exchanges);
  const [draft, setDraft] = useStored('draft', '');
  const [agent, setAgent] = useStored<AgentName>('agent', 'agent');
  const { box, isFollowing, follow } = useFollow();
  const input = useRef<HTMLTextAreaElement>(null);
  const last = exchanges.at(-1)?.turn;
  const isBusy = last?.status === 'streaming';

  useEffect(() => {
    const stopOnEscape = ({ key, isComposing }: globalThis.KeyboardEvent): void => {
      if (key === 'Escape' && !isComposing && isBusy && isShown) session.stop();
    };
    addEventListener('keydown', stopOnEscape);
    return () => removeEventListener('keydown', stopOnEscape);
  }, [session, isBusy, isShown]);

  // A message that failed goes back into an empty box, and leaves it again if it is retried.
  const failed = last?.status === 'error' ? last.task! : undefined;
  useEffect(() => {
    if (failed === undefined) return undefined;
    setDraft((typed) => typed || failed);
    return () => setDraft((typed) => (typed === failed ? '' : typed));
  }, [failed, setDraft]);

  const ask = (message: string): void => {
    follow();
    session.send(message.trim(), agent);
  };

  const sendDraft = (): void => {
    if (isBusy || !draft.trim()) return;
    ask(draft);
    setDraft('');
    input.current?.focus();
  };

  const sendOnEnter = (event: KeyboardEvent): void => {
    // Enter also confirms a word in a Chinese or Japanese input method.
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    sendDraft();
  };

  return (
    <div className="chat">
      <div className="log" ref={box} role="log" aria-label="Conversation" tabIndex={0}>
        <div>
          {exchanges.length === 0 && (
            <div className="welcome">
              <h2>Watch tools start before the model has finished.</h2>
              {suggestions.length > 0 && (
                <p className="muted">
                  No provider is set, so a script plays the model. It knows the questions below, and does
                  sums. Its tools are real, but search only five notes, with a simulated delay.
                </p>
              )}
            </div>
          )}
          {exchanges.map((exchange, index) => (
            <TurnView
              key={index}
              exchange={exchange}
              session={index === exchanges.length - 1 ? session : undefined}
            />
          ))}
        </div>
      </div>
      <div className="controls">
        {!isFollowing && (
          <button className="latest" onClick={follow}>
            ↓ Jump to the latest
          </button>
        )}
        {suggestions.length > 0 && (
          <div className="suggestions" role="group" aria-label="Suggestions">
            {suggestions.map((suggestion) => (
              <button key={suggestion} disabled={isBusy} onClick={() => ask(suggestion)}>
                {suggestion}
              </button>
            ))}
          </div>
        )}
        <div className="composer">
          <textarea
            ref={input}
            aria-label="Message"
            placeholder="Ask something"
            rows={1}
            autoFocus
            value={draft}
            onChange={({ target }) => setDraft(target.value)}
            onKeyDown={sendOnEnter}
          />
          <select
            aria-label="Agent"
            value={agent}
            onChange={({ target }) => setAgent(target.value as AgentName)}
          >
            {Object.entries(AGENTS).map(([value, name]) => (
              <option key={value} value={value}>
                {name}
              </option>
            ))}
          </select>
          {/* Two buttons, so that the second half of a double click cannot land on the other. */}
          <button disabled={!isBusy} onClick={() => session.stop()}>
            Stop
          </button>
          <button className="primary" disabled={isBusy} onClick={sendDraft}>
            Send
          </button>
        </div>
      </div>
    </div>
  );
}
