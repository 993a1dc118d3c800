import { hasCode } from '../common/errors.js';
import type { Decisions } from '../protocol/run.js';
import type { AgUiIds } from '../wire/ag-ui/encoder.js';
import type { Protocol } from '../wire/frames.js';
import { chatOf } from './digest.js';
import { Lease, takeChat } from './lease.js';
import type { Admitted } from './host-run.js';
import { readJsonBody, Refusal } from './http.js';
import type { Settings } from './options.js';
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

function readPost({ protocol }: Settings, body: Record<string, unknown>): Post {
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
  const { store, ask, protocol, limits } = settings;
  const body = await readJsonBody(request, limits.maxBodyBytes);
  const post = readPost(settings, body);
  const chat = await chatOf(owner, post.chatId);
  const context = settings.context
    ? await settings.context(request, { owner, chatId: chat.chatId, body })
    : {};

  const lease = await takeChat(settings, chat, '', () => post.decide !== undefined);
  if (!(lease instanceof Lease)) throw new Mismatch(NOT_WAITING, post);
  try {
    await lease.takeSlot(owner);
    // In the other protocols, a new message takes the place of a decision.
    const stored = post.decide || protocol === 'ag-ui' ? await ask(() => store.pause(chat.key)) : undefined;
    const pause = stored && (JSON.parse(stored.json) as Pause);
    if (!post.decide && pause?.pending.some(({ runsOnClient }) => !runsOnClient)) {
      throw new Mismatch('An interrupt is open. Answer it in resume first.', post);
    }
    return { lease, chat, context, post, resumes: post.decide && decisionsOf(post, pause) };
  } catch (error) {
    await lease.release();
    throw error;
  }
}
