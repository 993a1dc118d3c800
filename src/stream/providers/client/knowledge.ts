import type { ServerCapabilities } from './capabilities.js';

/** Milliseconds after which the server is asked again, so that no wrong guess lasts. */
const LIFETIME = 600_000;
const MAX_ENTRIES = 256;

interface ProvenChange {
  capabilities: Partial<ServerCapabilities> | undefined;
  /** It holds only for requests with the answer's schema that has this fingerprint. */
  schema: string | undefined;
}

/** The latest entries, each for `LIFETIME`. */
class RecentMap<Value> {
  readonly #entries = new Map<string, { value: Value; expiresAt: number }>();

  set(key: string, value: Value): void {
    this.#entries.delete(key);
    this.#entries.set(key, { value, expiresAt: Date.now() + LIFETIME });
    if (this.#entries.size > MAX_ENTRIES) this.#entries.delete(this.#entries.keys().next().value!);
  }

  delete(key: string): void {
    this.#entries.delete(key);
  }

  /** The oldest comes first. */
  values(): Value[] {
    const values: Value[] = [];
    for (const [key, { value, expiresAt }] of this.#entries) {
      if (expiresAt > Date.now()) values.push(value);
      else this.#entries.delete(key);
    }
    return values;
  }
}

/** What a client has learned of its server from retries. */
export class ServerKnowledge {
  readonly proven = new RecentMap<ProvenChange>();
  /** The keys of the files that a retry had to leave out once, after the model had accepted them. */
  readonly doubtedFiles = new RecentMap<string>();
  /** The workarounds that helped once after a vague error, with no request accepted unchanged since. */
  unconfirmed: string[] = [];
}
