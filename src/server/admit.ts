import { hasCode } from '../common/errors.js';
import { toHex } from '../common/hash.js';
import type { Decisions } from '../protocol/run.js';
import type { AgUiIds } from '../wire/ag-ui/encoder.js';
import type { Protocol } from '../wire/frames.js';
import { newRunId } from './event-id.js';
import type { Admitted } from './host-run.js';
import { readJsonBody, Refusal } from './http.js';
import type { Chat, Settings } from './options.js';
import { readAgUiPost } from '../wire/ag-ui/post.js';
import { readAiSdkPost } from '../wire/ai-sdk/post.js';
import type { Pause, Post } from '../wire/post.js';
import { readStepstreamPost } from '../wire/stepstream/post.js';

const READERS: Record<Protocol, (body: Record<string, unknown>) => Post> = {
  'ai-sdk': readAiSdkPost,
  'ag-ui': readAgUiPost,
  stepstream: readStepstreamPost,
};

/** A post that does not fit the chat's pause. AG-UI's client expects to hear of it in a stream. */
export class Mismatch extends Refusal {
  readonly ids: AgUiIds | undefined;

  constructor(message: string, { ids }: Post) {
    super(409, message);
    this.ids = ids;
  }
}

const NOT_WAITING = 'No run of this chat awaits a decision';

/** To anyone but its owner a chat does not exist, since it is stored under both names. */
export async function chatKey({ owner, chatId }: Chat): Promise<string> {
  const digest = await crypto.subtle.digest(
    'SHA-256',
    new TextEncoder().encode(JSON.stringify([owner, chatId])),
  );
  return toHex(new Uint8Array(digest, 0, 20));
}

async function readPost({ protocol, limits }: Settings, request: Request): Promise<Post> {
  const body = await readJsonBody(request, limits.maxBodyBytes);
  try {
    return READERS[protocol](body);
  } catch (error) {
    throw new Refusal(
      400,
      hasCode(error, 'invalid_argument') ? error.message : 'A message is not well formed',
    );
  }
}

function decisionsOf(post: Post, pause: Pause | undefined): Admitted['resumes'] {
  if (!pause) throw new Mismatch(NOT_WAITING, post);
  const entries = pause.pending.map((call) => [call.id, post.decide!(call, pause)] as const);
  if (entries.some(([, decision]) => decision === undefined)) {
    throw new Mismatch('The decisions are not one for each call that the run waits for', post);
  }
  return { pause, decisions: Object.fromEntries(entries) as Decisions };
}

/** Reads a POST, and takes the chat for it. A post that is refused changes nothing. */
export async function admit(settings: Settings, request: Request, owner: string): Promise<Admitted> {
  const { store, protocol, limits } = settings;
  const post = await readPost(settings, request);
  const chat = { owner, chatId: post.chatId };
  const key = { chat: await chatKey(chat), run: newRunId() };

  // In the other protocols, a new message takes the place of a decision.
  const stored = post.decide || protocol === 'ag-ui' ? await store.pause(key.chat) : undefined;
  const pause = stored && (JSON.parse(stored.json) as Pause);
  if (!post.decide && pause?.pending.some(({ runsOnClient }) => !runsOnClient)) {
    throw new Mismatch('An interrupt is open. Answer it in resume first.', post);
  }
  const resumes = post.decide && decisionsOf(post, pause);
  const context = settings.context ? await settings.context(request, chat) : {};

  const answer = await store.start(key, limits, resumes && stored!.run);
  if (answer === 'busy') throw new Refusal(409, 'This chat is still answering. Wait for it, or cancel it.');
  if (answer === 'stale') throw new Mismatch(NOT_WAITING, post);
  return { key, chat, context, post, resumes };
}
