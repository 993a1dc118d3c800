import express, { type Express } from 'express';
import type { Agent } from 'stepstream/agents';
import { writeSSE } from 'stepstream/node';

export function createApp(agent: Agent): Express {
  return express().post('/api/chat', express.json({ limit: '64kb' }), (request, response) => {
    const { message } = request.body as { message: string };
    return writeSSE(agent.run(message), response, { onError: console.error });
  });
}
