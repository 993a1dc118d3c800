/*
 * Every script gets the same keys, all of one chat and so of one shard:
 *   KEYS[1]  the live run: a hash of `run`, `reads` and `cancelled`, which expires with the lease
 *   KEYS[2]  the pause: a hash of `run` and `json`
 *   KEYS[3]  the run's frames: a stream of batches, each under the number of its last frame
 * ARGV[1] is the run's id. A run's batches are also published under the name of its stream.
 */

const IS_LIVE = `redis.call('HGET', KEYS[1], 'run') == ARGV[1]`;

const HOLD = `
redis.call('PEXPIRE', KEYS[1], ARGV[2])
redis.call('PEXPIRE', KEYS[3], ARGV[3])`;

/** ARGV: run, lease, the stream's lifetime, the run to resume or ''. The blank entry makes a stream that can expire. */
export const START = `
if redis.call('EXISTS', KEYS[1]) == 1 then return 'busy' end
if ARGV[4] ~= '' and redis.call('HGET', KEYS[2], 'run') ~= ARGV[4] then return 'stale' end
redis.call('XADD', KEYS[3], '0-1', 'batch', '')
redis.call('HSET', KEYS[1], 'run', ARGV[1], 'reads', 0, 'cancelled', 0)
redis.call('DEL', KEYS[2])
${HOLD}
return 'started'`;

/** ARGV: run, the entry's id, the batch. */
export const APPEND = `
if not (${IS_LIVE}) then return 0 end
redis.call('XADD', KEYS[3], 'NOMKSTREAM', ARGV[2], 'batch', ARGV[3])
redis.call('PUBLISH', KEYS[3], ARGV[3])`;

/** ARGV: as for APPEND, then the stream's lifetime, the pause or '', and its lifetime. */
export const FINISH = `${APPEND}
if ARGV[5] ~= '' and redis.call('HGET', KEYS[1], 'cancelled') == '0' then
  redis.call('HSET', KEYS[2], 'run', ARGV[1], 'json', ARGV[5])
  redis.call('PEXPIRE', KEYS[2], ARGV[6])
end
redis.call('PEXPIRE', KEYS[3], ARGV[4])
redis.call('DEL', KEYS[1])`;

/** ARGV: run, lease, the stream's lifetime. */
export const RENEW = `
if not (${IS_LIVE}) then return false end
${HOLD}
return redis.call('HMGET', KEYS[1], 'cancelled', 'reads')`;

/** ARGV: run, the first entry's id, the most entries. Gives whether the run is live, its latest batch's head, and the batches. */
export const READ = `
local latest = redis.call('XREVRANGE', KEYS[3], '+', '-', 'COUNT', 1)[1]
if not latest then return false end
local reply = { '', string.sub(latest[2][2], 1, 1) }
if ${IS_LIVE} then reply[1] = tostring(redis.call('HINCRBY', KEYS[1], 'reads', 1)) end
for i, entry in ipairs(redis.call('XRANGE', KEYS[3], ARGV[2], '+', 'COUNT', ARGV[3])) do reply[i + 2] = entry[2][2] end
return reply`;

/** The notice goes out under the name of the live run's key. */
export const CANCEL = `
redis.call('DEL', KEYS[2])
local run = redis.call('HGET', KEYS[1], 'run')
if run then
  redis.call('HSET', KEYS[1], 'cancelled', 1)
  redis.call('PUBLISH', KEYS[1], run)
end
return run`;
