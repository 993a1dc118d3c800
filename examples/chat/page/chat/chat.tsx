import {
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  useEffect,
  useRef,
  useSyncExternalStore,
} from 'react';
import { useStored } from '../storage.js';
import type { Server } from '../use-server.js';
import { type AgentName, AGENTS } from './api.js';
import { type ChatSession, isBusy, isStopping } from './session.js';
import { ranThrough } from './timing.js';
import { TurnView } from './turn.js';
import { useFollow } from './use-follow.js';

interface ChatProps {
  session: ChatSession;
  server: Server;
  isShown: boolean;
}

export function Chat({ session, server, isShown }: ChatProps): ReactNode {
  const state = useSyncExternalStore(session.subscribe, session.state);
  const { exchanges, connection, notice } = state;
  const { suggestions } = server;
  const isEmpty = exchanges.length === 0;
  const [typed, setTyped] = useStored<string | null>('draft', null);
  const [agent, setAgent] = useStored<AgentName>('agent', 'agent');
  const { box, isFollowing, follow } = useFollow(!isEmpty);
  const input = useRef<HTMLTextAreaElement>(null);
  const last = exchanges.at(-1)?.turn;
  // Once Stop is pressed the user may go on, since a new message stops the run too.
  const canStop = isBusy(state) && !isStopping(state);
  const isAtRest = isEmpty ? connection !== 'opening' : !isBusy(state) && !last?.pending;

  useEffect(() => {
    const stopOnEscape = ({ key, isComposing }: globalThis.KeyboardEvent): void => {
      if (key === 'Escape' && !isComposing && canStop && isShown) session.stop();
    };
    addEventListener('keydown', stopOnEscape);
    return () => removeEventListener('keydown', stopOnEscape);
  }, [session, canStop, isShown]);

  // A message stands in an empty box only for as long as it counts as failed.
  const failed = last?.status === 'error' ? last.task! : '';
  const draft = typed ?? failed;
  useEffect(() => setTyped((before) => before || null), [failed, setTyped]);

  const ask = (message: string, chosen = agent): void => {
    follow();
    session.send(message.trim(), chosen);
  };

  const sendDraft = (): void => {
    if (canStop || !draft.trim()) return;
    ask(draft);
    setTyped(null);
  };

  // A button here goes or is disabled once it is pressed. On a phone, the box would bring up the keyboard.
  const keepFocus = ({ target }: MouseEvent): void => {
    if ((target as Element).closest('button'))
      (matchMedia('(pointer: coarse)').matches ? box : input).current!.focus();
  };

  const sendOnEnter = (event: KeyboardEvent): void => {
    // Enter also confirms a word in a Chinese or Japanese input method.
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    sendDraft();
  };

  return (
    <div className="chat" onClickCapture={keepFocus}>
      <div className="log" ref={box} role="log" aria-label="Conversation" tabIndex={0}>
        <div>
          {isEmpty && isAtRest && (
            <div className="welcome">
              <h2>Watch work start before the model has finished.</h2>
              {suggestions.length > 0 && (
                <p className="muted">
                  No provider is set, so a script plays the model. It knows the demonstrations below, and does
                  sums. Its tools are real, but know only five notes and one order, and have a simulated
                  delay.
                </p>
              )}
            </div>
          )}
          {exchanges.map((exchange, index) => (
            <TurnView
              key={exchange.id}
              exchange={exchange}
              hasStalled={server.stalls.some((stall) => ranThrough(exchange.timing, stall))}
              live={index === exchanges.length - 1 ? { session, state, server } : undefined}
            />
          ))}
          {notice && (
            <p className="card notice" role="alert">
              {notice}
            </p>
          )}
          {isAtRest && (
            <div className="suggestions" role="group" aria-label="Suggestions">
              {suggestions.map(({ title, question, agent: own }) => (
                <button key={title} title={question} onClick={() => ask(question, own)}>
                  <strong>{title}</strong> {isEmpty && <span>{question}</span>}
                </button>
              ))}
              {!isEmpty && (
                <button onClick={() => confirm('Delete this chat?') && void session.clear()}>
                  Clear the chat
                </button>
              )}
            </div>
          )}
        </div>
      </div>
      <div className="controls">
        {!isFollowing && (
          <button className="latest" onClick={follow}>
            ↓ Jump to the latest
          </button>
        )}
        <div className="composer">
          <textarea
            ref={input}
            aria-label="Message"
            placeholder="Ask something"
            rows={1}
            autoFocus
            value={draft}
            onChange={({ target }) => setTyped(target.value)}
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
          <button disabled={!canStop} onClick={() => session.stop()}>
            Stop
          </button>
          <button className="primary" disabled={canStop} onClick={sendDraft}>
            Send
          </button>
        </div>
      </div>
    </div>
  );
}
