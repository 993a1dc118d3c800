import { invalid } from '../../common/errors.js';
import { fingerprint } from '../../common/hash.js';
import { canonicalJson } from '../../json/canonical.js';
import { isRecord, toJson } from '../../json/values.js';
import type { Snapshot } from '../../protocol/run.js';
import type { RunRecord } from '../record.js';
import { fromVersion1 } from './version-1.js';

const FORMAT = 'stepstream-snapshot';
const VERSION = 2;

/** Stored data: docs/agents.md has the format. Change it only with a new version and a migration. */
interface StoredRun extends Snapshot {
  format: typeof FORMAT;
  /** Of `run`, whatever order a database has put its keys in. */
  checksum: string;
  run: RunRecord;
}

export function writeSnapshot(record: RunRecord): Snapshot {
  const run = JSON.parse(toJson(record)!) as RunRecord;
  const stored: StoredRun = {
    format: FORMAT,
    version: VERSION,
    checksum: fingerprint(canonicalJson(run)),
    run,
  };
  return stored;
}

/** A copy of the record in a snapshot, so that resuming leaves the caller's as it was. */
export function readSnapshot(snapshot: unknown): RunRecord {
  if (!isRecord(snapshot) || snapshot['format'] !== FORMAT) {
    throw invalid(
      "That is not a snapshot. Pass the snapshot of a paused run's runEnd, parsed if it was stored as JSON.",
    );
  }
  const { version, checksum, run } = snapshot;
  if (version === 1) return fromVersion1(structuredClone(snapshot));
  if (version !== VERSION) {
    throw invalid(
      `The snapshot has version ${String(version)}, and this release reads up to ${VERSION}. A newer one needs a newer stepstream.`,
    );
  }
  if (!isRecord(run) || checksum !== fingerprint(canonicalJson(run)))
    throw invalid('The snapshot is damaged: it does not match its checksum');
  return structuredClone(run) as unknown as RunRecord;
}
