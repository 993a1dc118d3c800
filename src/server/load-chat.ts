import { CHAT_FORMATS } from '../stream/wire/chat-formats.js';
import type { Chat } from './history.js';
import { openPause, openRecord } from './open-chat.js';
import type { Settings } from './options.js';
import type { RecordedTurn } from './record/turns.js';
import { finishedEvents } from './record/visible-events.js';
import type { StoredPause } from './store.js';

/** The chat in the protocol's own messages. A reply that is running is left out, since its stream has all of it. */
export function messagesOf(
  { protocol, withhold }: Settings,
  turns: RecordedTurn[],
  lastReply: 'running' | 'paused' | 'over',
): object[] {
  return turns.flatMap((turn) => {
    const reply = turn === turns.at(-1) ? lastReply : 'over';
    const pieces = reply === 'running' ? [] : finishedEvents(turn, withhold, reply === 'paused');
    return CHAT_FORMATS[protocol].messagesOf({ ...turn, pieces });
  });
}

export async function loadChat(
  settings: Settings,
  chat: Chat,
): Promise<{ messages: object[]; isRunning: boolean; stored: StoredPause | undefined }> {
  const { store, withRetry } = settings;
  const { live } = await withRetry(() => store.runs(chat.key));
  const record = await openRecord(settings, chat);
  const stored = await openPause(settings, chat, record);
  const last = record.turns.at(-1);
  // A pause is stored with the run's last frames.
  const isRunning = last !== undefined && last.run === live && (!last.isEnded || last.pause !== undefined);
  const messages = messagesOf(settings, record.turns, isRunning ? 'running' : stored ? 'paused' : 'over');
  return { messages, isRunning, stored };
}
