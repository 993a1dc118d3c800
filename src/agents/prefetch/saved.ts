import { invalid } from '../../common/errors.js';
import { fingerprint } from '../../common/hash.js';
import { canonicalJson } from '../../core/json/canonical.js';
import { copyOf, isRecord, parseJson } from '../../core/json/values.js';
import type { Learned } from './learner.js';

const FORMAT = 'stepstream-habits';
const VERSION = 1;

/** What `habits` has learned, as plain JSON. */
export interface SavedHabits {
  version: number;
}

type StoredHabits = Learned & { allowance: number };

/** Stored data: docs/stored-data.md has the format. Change it only with a new version and a migration. */
export function writeHabits(learned: StoredHabits): SavedHabits {
  // The checksum holds whatever order a database puts the keys in.
  const checksum = fingerprint(canonicalJson(learned));
  const stored = { format: FORMAT, version: VERSION, checksum, learned: copyOf(learned) };
  return stored;
}

export function readHabits(saved: unknown): StoredHabits {
  const stored = typeof saved === 'string' ? parseJson(saved) : saved;
  if (stored === undefined) throw invalid('The saved habits are damaged: they are not JSON');
  if (!isRecord(stored) || stored['format'] !== FORMAT)
    throw invalid('Those are not saved habits. Pass what JSON.stringify gave for an earlier habits().');
  const { version, checksum, learned } = stored;
  if (version !== VERSION) {
    throw invalid(
      `The saved habits have version ${String(version)}, and this release reads up to ${VERSION}. A newer one needs a newer stepstream.`,
    );
  }
  if (!isRecord(learned) || checksum !== fingerprint(canonicalJson(learned)))
    throw invalid('The saved habits are damaged: they do not match their checksum');
  return copyOf(learned) as unknown as StoredHabits;
}
