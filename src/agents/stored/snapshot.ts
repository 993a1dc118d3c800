import { invalid } from '../../common/errors.js';
import { fingerprint } from '../../common/hash.js';
import { canonicalJson } from '../../core/json/canonical.js';
import { isRecord, toJson } from '../../core/json/values.js';
import type { Snapshot } from '../../protocol/run.js';
import { pendingOf, type RunRecord } from '../record.js';
import { fromVersion1 } from './version-1.js';
import { fromVersion2 } from './version-2.js';

const FORMAT = 'stepstream-snapshot';
const VERSION = 3;

/** It is stored data, whose format is in docs/stored-data.md. Change it only with a new version and a migration. */
export function writeSnapshot(record: RunRecord): Snapshot {
  const run = JSON.parse(toJson({ ...record, pending: pendingOf(record) })!) as object;
  const snapshot = { format: FORMAT, version: VERSION, checksum: checksumOf(run), ...run };
  return snapshot;
}

/** The same in whatever order a database has put the keys. */
function checksumOf(run: object): string {
  return fingerprint(canonicalJson(run));
}

/** A copy of the record in a snapshot, so that resuming leaves the caller's as it was. */
export function readSnapshot(snapshot: unknown): RunRecord {
  if (!isRecord(snapshot) || snapshot['format'] !== FORMAT) {
    throw invalid(
      "That is not a snapshot. Pass the snapshot of a paused run's runEnd, parsed if it was stored as JSON.",
    );
  }
  const { format: _format, version, checksum, ...run } = snapshot;
  if (version === 1) return fromVersion1(structuredClone(snapshot));
  if (version !== 2 && version !== VERSION) {
    throw invalid(
      `The snapshot has version ${String(version)}, and this release reads up to ${VERSION}. A newer one needs a newer stepstream.`,
    );
  }
  if (checksum !== checksumOf(run)) throw invalid('The snapshot is damaged: it does not match its checksum');
  const copy = structuredClone(run);
  return version === 2 ? fromVersion2(copy) : (copy as unknown as RunRecord);
}
