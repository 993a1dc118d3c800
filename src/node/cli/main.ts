#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command } from 'commander';
import { toError } from '../../common/errors.js';
import { redactKeys } from '../../common/redact.js';
import { parseCommand } from './parse-command.js';
import { runCommand } from './run-command.js';
import { tell } from './terminal.js';

const { version, description } = createRequire(import.meta.url)('../../../package.json') as {
  version: string;
  description: string;
};

try {
  await new Command('stepstream')
    .description(description)
    .version(version)
    .addCommand(parseCommand())
    .addCommand(runCommand())
    .parseAsync();
} catch (error) {
  tell(`error: ${redactKeys(toError(error).message)}`);
  process.exitCode = 1;
}
