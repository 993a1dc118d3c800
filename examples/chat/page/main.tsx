import { type KeyboardEvent, type ReactNode, useEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';
import { Chat } from './chat.js';
import { Playground } from './playground.js';

const TABS = ['Chat', 'Playground'] as const;

function App(): ReactNode {
  const [tab, setTab] = useState<(typeof TABS)[number]>('Chat');
  const [model, setModel] = useState<{ label: string; isScripted: boolean }>();
  useEffect(() => {
    fetch('/api/model')
      .then((response) => response.json())
      .then(setModel, () => setModel({ label: 'server unreachable', isScripted: false }));
  }, []);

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
        {model && <span className="badge">{model.isScripted ? 'Scripted model' : model.label}</span>}
      </header>
      <main>
        {TABS.map((name) => (
          <section key={name} role="tabpanel" aria-labelledby={`tab-${name}`} hidden={tab !== name}>
            {name === 'Chat' ? <Chat isScripted={model?.isScripted ?? false} /> : <Playground />}
          </section>
        ))}
      </main>
    </>
  );
}

createRoot(document.getElementById('app')!).render(<App />);
