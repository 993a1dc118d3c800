import express, { type Express } from 'express';
import { toNodeHandler } from 'stepstream/node';
import { type App, createHandler } from './chat.js';

// The handler reads the body itself, within its own limit, so it goes before any body parser.
export function createApp(app: App): Express {
  return express().use('/api/chat', toNodeHandler(createHandler(app)));
}
