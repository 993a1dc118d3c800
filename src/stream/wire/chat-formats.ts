import { agUiMessages } from './ag-ui/messages.js';
import { readAgUiPost } from './ag-ui/post.js';
import { aiSdkMessages } from './ai-sdk/messages.js';
import { readAiSdkPost } from './ai-sdk/post.js';
import type { Protocol } from './frames.js';
import type { ChatTurn } from './client-events.js';
import type { Post } from './post.js';
import { stepstreamMessages } from './stepstream/messages.js';
import { readStepstreamPost } from './stepstream/post.js';

interface ChatFormat {
  readPost(body: Record<string, unknown>): Post;
  /** A turn as the messages that a client holds once it has read the stream. */
  messagesOf(turn: ChatTurn): object[];
}

export const CHAT_FORMATS: Record<Protocol, ChatFormat> = {
  stepstream: { readPost: readStepstreamPost, messagesOf: stepstreamMessages },
  'ai-sdk': { readPost: readAiSdkPost, messagesOf: aiSdkMessages },
  'ag-ui': { readPost: readAgUiPost, messagesOf: agUiMessages },
};
