import { StepstreamError } from '../../common/errors.js';
import type { Chat, History } from '../history.js';
import type { WithRetry } from '../retry.js';
import { damaged, type Entry, writeEntry } from './entries.js';
import { applyEntry, type RecordedTurn } from './turns.js';

/** One chat's record, as it was read and then added to. A writer that another has overtaken can add nothing. */
export class ChatRecord {
  readonly turns: RecordedTurn[] = [];
  /** Every `runId` that an AG-UI client has posted with a message. */
  readonly postedRunIds = new Set<string>();
  readonly #history: History;
  readonly #chat: Chat;
  readonly #read: Entry[];
  /** The number of entries that the history is known to have. */
  #saved: number;
  /** An entry whose writing failed may have arrived after all, so the next cannot take its place. */
  readonly #unsaved: string[] = [];
  #saving: Promise<unknown> = Promise.resolve();

  constructor(history: History, chat: Chat, entries: Entry[]) {
    this.#history = history;
    this.#chat = chat;
    this.#read = entries;
    this.#saved = entries.length;
    for (const [position, entry] of entries.entries()) {
      if (!applyEntry(this.turns, entry)) throw damaged(position);
      if (entry.type === 'turns' && entry.postedRunId) this.postedRunIds.add(entry.postedRunId);
    }
  }

  /** Nothing has been written of this chat, not even that it was deleted. */
  get isNew(): boolean {
    return this.#saved === 0;
  }

  isMadeOf(entries: Entry[]): boolean {
    return (
      entries.length === this.#saved && entries.every((entry, position) => entry === this.#read[position])
    );
  }

  /** Resolves once the history has this entry and all before it. */
  async add(entry: Entry, withRetry: WithRetry): Promise<void> {
    this.#unsaved.push(writeEntry(entry, this.#saved + this.#unsaved.length));
    applyEntry(this.turns, entry);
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
