import { randomUUID } from 'node:crypto';
import { lstat, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join, resolve, win32 } from 'node:path';
import { checkKeys } from '../common/checks.js';
import { invalidInput } from '../common/errors.js';
import { parseJson } from '../core/json/values.js';
import type { DefinedTool } from '../protocol/tool.js';
import { defineTool } from '../tools/define-tool.js';

function readRequest(input: string): { name: string; content: string } {
  if (input.startsWith('{')) {
    const { name, filename, path, content } = (parseJson(input) ?? {}) as Record<string, unknown>;
    const anyName = name ?? filename ?? path;
    if (typeof anyName === 'string' && typeof content === 'string') return { name: anyName, content };
  } else if (input.includes('|')) {
    const bar = input.indexOf('|');
    return { name: input.slice(0, bar).trim(), content: input.slice(bar + 1) };
  }
  throw invalidInput('Write name|content, or {"name": "…", "content": "…"}');
}

function splitName(name: string): string[] {
  const parts = name.split(/[\\/]/).filter((part) => part !== '.');
  // Windows' rule for absolute paths takes in POSIX's. A colon would name a drive or a stream there.
  if (win32.isAbsolute(name) || !parts.length || parts.some((part) => /^[. ]*$|[:\p{Cc}]/u.test(part))) {
    throw invalidInput('The name must be a relative path inside the folder, with no ".."');
  }
  return parts;
}

async function refuseLink(path: string): Promise<void> {
  const stats = await lstat(path).catch(() => undefined);
  if (stats?.isSymbolicLink()) throw invalidInput('The name leads through a symbolic link');
}

async function writeInside(
  root: string,
  parts: string[],
  content: string,
  signal: AbortSignal,
): Promise<void> {
  let target = root;
  for (const part of parts) {
    await mkdir(target, { recursive: true });
    target = join(target, part);
    await refuseLink(target);
  }
  // Renaming replaces the name and never writes through it, so a hard link leads nowhere either.
  const draft = join(target, '..', `.${randomUUID()}.tmp`);
  try {
    await writeFile(draft, content, { flag: 'wx', signal });
    await rename(draft, target);
  } finally {
    await rm(draft, { force: true });
  }
}

/** The tool `write_file`, confined to `folder`. */
export function writeFileTool(folder: string, options: { sensitive?: boolean } = {}): DefinedTool {
  checkKeys(options, ['sensitive'], 'writeFileTool');
  const { sensitive = false } = options;
  const root = resolve(folder);
  return defineTool({
    name: 'write_file',
    description: 'Writes a text file, replacing one of the same name. The input is name|content.',
    examples: ['notes/plan.txt|Buy flour.'],
    sideEffects: true,
    sensitive,
    readsJson: true,
    origin: root,
    async execute(input, { signal }) {
      const { name, content } = readRequest(input);
      await writeInside(root, splitName(name), content, signal).catch((error: NodeJS.ErrnoException) => {
        // The system's message would tell the model where the folder is.
        throw error.syscall ? new Error(`Could not write ${name}: ${error.code}`, { cause: error }) : error;
      });
      return `Wrote ${Buffer.byteLength(content)} bytes to ${name}`;
    },
  });
}
