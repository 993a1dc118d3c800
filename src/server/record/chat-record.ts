import { StepstreamError } from '../../common/errors.js';
import type { Chat, History } from '../history.js';
import type { WithRetry } from '../retry.js';
import { type Entry, writeEntry } from './entries.js';
import { applyEntry, type ChatState, type RecordedTurn } from './turns.js';

/** One chat's record, as it was read and then added to. A writer that another has overtaken can add nothing. */
export class ChatRecord {
  readonly state: ChatState;
  readonly #history: History;
  readonly #chat: Chat;
  /** The number of entries that the history is known to have. */
  #saved: number;
  /** An entry whose writing failed may have arrived after all, so the next cannot take its place. */
  readonly #unsaved: string[] = [];
  #saving: Promise<unknown> = Promise.resolve();

  constructor(history: History, chat: Chat, state: ChatState) {
    this.#history = history;
    this.#chat = chat;
    this.state = state;
    this.#saved = state.entries;
  }

  get turns(): RecordedTurn[] {
    return this.state.turns;
  }

  /** Nothing has been written of this chat, not even that it was deleted. */
  get isNew(): boolean {
    return this.#saved === 0;
  }

  /** Resolves once the history has this entry and all before it. */
  async add(entry: Entry, withRetry: WithRetry): Promise<void> {
    this.#unsaved.push(writeEntry(entry, this.state.entries));
    applyEntry(this.state, entry);
    const save = (): Promise<void> => this.#save(withRetry);
    await (this.#saving = this.#saving.then(save, save));
  }

  async #save(withRetry: WithRetry): Promise<void> {
    for (; this.#unsaved.length; this.#unsaved.shift(), this.#saved++) {
      const position = this.#saved;
      const text = this.#unsaved[0]!;
      if (await withRetry(() => this.#history.append(this.#chat, position, text))) continue;
      const entries = await withRetry(() => this.#history.read(this.#chat));
      if (entries[position] !== text)
        throw new StepstreamError('run_lost', 'Another run has changed this chat');
    }
  }
}
