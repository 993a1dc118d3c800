import type { KeyboardEvent, ReactNode } from 'react';
import { createRoot } from 'react-dom/client';
import { Chat } from './chat/chat.js';
import { ChatSession } from './chat/session.js';
import { Playground } from './playground/playground.js';
import { useStored } from './storage.js';
import { useServer } from './use-server.js';

const session = new ChatSession();
const TABS = ['Chat', 'Playground'] as const;

function App(): ReactNode {
  const [tab, setTab] = useStored<(typeof TABS)[number]>('tab', 'Chat');
  const server = useServer(session.refresh);

  const switchByArrow = ({ key }: KeyboardEvent): void => {
    if (key !== 'ArrowLeft' && key !== 'ArrowRight') return;
    const other = tab === 'Chat' ? 'Playground' : 'Chat';
    setTab(other);
    document.getElementById(`tab-${other}`)?.focus();
  };

  return (
    <>
      <header>
        <h1>stepstream</h1>
        <div role="tablist" onKeyDown={switchByArrow}>
          {TABS.map((name) => (
            <button
              key={name}
              id={`tab-${name}`}
              role="tab"
              aria-selected={tab === name}
              tabIndex={tab === name ? 0 : -1}
              onClick={() => setTab(name)}
            >
              {name}
            </button>
          ))}
        </div>
        <span className="badge">{server.label}</span>
      </header>
      <main>
        {TABS.map((name) => (
          <section key={name} role="tabpanel" aria-labelledby={`tab-${name}`} hidden={tab !== name}>
            {name === 'Chat' ? (
              <Chat session={session} server={server} isShown={tab === name} />
            ) : (
              <Playground />
            )}
          </section>
        ))}
      </main>
    </>
  );
}

createRoot(document.getElementById('app')!).render(<App />);
