/*
 * A run's scripts get the first few of these keys, all of one chat and so of one shard:
 *   KEYS[1]  the live run: a hash of `run`, `question` (the POST's digest), `reads` and `cancelled`.
 *            It expires with the lease.
 *   KEYS[2]  the run's frames: a string of 16 digits, which are its log's length in UTF-16 units, and then the log
 *   KEYS[3]  the pause: a hash of `run` and `json`
 *   KEYS[4]  the runs with frames: a hash of their ids, and of `unseen`
 * ARGV[1] is the run's id. A run's batches are also published under the name of its frames' key. A notice that the user
 * has no right to publish is only a notice lost, hence `pcall`.
 */

const IS_LIVE = `redis.call('HGET', KEYS[1], 'run') == ARGV[1]`;

const HOLD = `
redis.call('PEXPIRE', KEYS[1], ARGV[2])
redis.call('PEXPIRE', KEYS[2], ARGV[3])`;

const LIST_RUN = `
redis.call('HSET', KEYS[4], ARGV[1], 1, 'unseen', ARGV[1])
redis.call('PEXPIRE', KEYS[4], ARGV[6])`;

/** ARGV: run, lease, the frames' lifetime, the POST's digest. */
export const START = `
if redis.call('EXISTS', KEYS[1]) == 0 then
  redis.call('SET', KEYS[2], string.rep('0', 16), 'NX')
  redis.call('HSET', KEYS[1], 'run', ARGV[1], 'question', ARGV[4], 'reads', 0, 'cancelled', 0)
  ${HOLD}
end
return redis.call('HMGET', KEYS[1], 'run', 'question')`;

/** ARGV: run, the log's length before the batch and after it, the batch's text, the command that publishes. */
const ADD_BATCH = `
local length = tonumber(redis.call('GETRANGE', KEYS[2], 0, 15)) or -1
if length >= tonumber(ARGV[3]) then return 1 end
if length ~= tonumber(ARGV[2]) or not (${IS_LIVE}) then return 0 end
redis.call('APPEND', KEYS[2], ARGV[4])
redis.call('SETRANGE', KEYS[2], 16 - #ARGV[3], ARGV[3])
redis.pcall(ARGV[5], KEYS[2], ARGV[2] .. ' ' .. ARGV[4])`;

export const APPEND = `${ADD_BATCH}
return 1`;

/** ARGV: as for APPEND, then the frames' lifetime. */
export const APPEND_FIRST = `${ADD_BATCH}
${LIST_RUN}
return 1`;

/** ARGV: as for APPEND_FIRST, then the run that paused or '', its pause, and that one's lifetime. */
export const FINISH = `${ADD_BATCH}
redis.call('DEL', KEYS[3])
if ARGV[7] ~= '' and redis.call('HGET', KEYS[1], 'cancelled') == '0' then
  redis.call('HSET', KEYS[3], 'run', ARGV[7], 'json', ARGV[8])
  redis.call('PEXPIRE', KEYS[3], ARGV[9])
end
${LIST_RUN}
redis.call('PEXPIRE', KEYS[2], ARGV[6])
redis.call('DEL', KEYS[1])
return 1`;

/** ARGV: run, lease, the frames' lifetime. */
export const RENEW = `
if not (${IS_LIVE}) then return {} end
${HOLD}
redis.call('PEXPIRE', KEYS[4], ARGV[3])
return redis.call('HMGET', KEYS[1], 'cancelled', 'reads')`;

export const RELEASE = `if ${IS_LIVE} then redis.call('DEL', KEYS[1]) end`;

/** Other runs' frames are not among the keys, but are of the same shard. KEYS[2] less the run's id is the start of their names. */
export const FORGET = `
if not (${IS_LIVE}) then return end
local frames = string.sub(KEYS[2], 1, -#ARGV[1] - 1)
for _, run in ipairs(redis.call('HKEYS', KEYS[4])) do redis.call('DEL', frames .. run) end
redis.call('DEL', KEYS[2], KEYS[3], KEYS[4])`;

/** An earlier release kept the frames as SSE, in a Redis stream of batches whose last began with F. */
const READ_STREAM = `
local lines, isOver = {}, false
for _, entry in ipairs(redis.call('XRANGE', KEYS[2], '-', '+')) do
  for line in string.gmatch(entry[2][2], '\\ndata: ([^\\n]*)') do table.insert(lines, '\\n' .. line) end
  isOver = string.sub(entry[2][2], 1, 1) == 'F'
end
return { isLive, isOver and 1 or 0, '', table.concat(lines) .. (isOver and '\\n' or '') }`;

/**
 * ARGV: run, an offset, the command that publishes. Gives whether the run is live, whether it is over, the log's length
 * and its last bytes. A UTF-16 unit takes at most three bytes, so these reach back to the offset or further.
 */
export const READ = `
local kind, isLive = redis.call('TYPE', KEYS[2]).ok, 0
if kind == 'none' then return {} end
if ${IS_LIVE} then
  isLive = 1
  if redis.call('HINCRBY', KEYS[1], 'reads', 1) == 1 then redis.pcall(ARGV[3], KEYS[1], 'read ' .. ARGV[1]) end
end
if kind == 'stream' then ${READ_STREAM} end
local length, size = redis.call('GETRANGE', KEYS[2], 0, 15), redis.call('STRLEN', KEYS[2])
local from = math.max(16, size - 3 * math.max(0, length - ARGV[2]))
local isOver = redis.call('GETRANGE', KEYS[2], -1, -1) == '\\n'
return { isLive, isOver and 1 or 0, length, redis.call('GETRANGE', KEYS[2], from, -1) }`;

export const RUNS = `return { redis.call('HGET', KEYS[1], 'run'), redis.call('HGET', KEYS[4], 'unseen') }`;

export const MARK_SEEN = `
if redis.call('HGET', KEYS[4], 'unseen') == ARGV[1] then redis.call('HDEL', KEYS[4], 'unseen') end`;

export const PAUSE = `return redis.call('HMGET', KEYS[3], 'run', 'json')`;

/** ARGV: the only run to stop or '', the command that publishes. The notice goes out under the name of the live run's key. */
export const CANCEL = `
if ARGV[1] ~= '' and not (${IS_LIVE}) then return false end
redis.call('DEL', KEYS[3])
local run = redis.call('HGET', KEYS[1], 'run')
if run then
  redis.call('HSET', KEYS[1], 'cancelled', 1, 'question', '')
  redis.pcall(ARGV[2], KEYS[1], run)
end
return run`;

// An owner's one key is a sorted set of running chats, each with the time when its lease ends.

/** ARGV: chat, the most chats, lease. */
export const TAKE_SLOT = `
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
if not redis.call('ZSCORE', KEYS[1], ARGV[1]) and redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[2]) then return 0 end
redis.call('ZADD', KEYS[1], now + ARGV[3], ARGV[1])
if redis.call('PTTL', KEYS[1]) < tonumber(ARGV[3]) then redis.call('PEXPIRE', KEYS[1], ARGV[3]) end
return 1`;

export const FREE_SLOT = `redis.call('ZREM', KEYS[1], ARGV[1])`;

// A chat's record is one list of entries.

export const READ_RECORD = `return redis.call('LRANGE', KEYS[1], 0, -1)`;

/** ARGV: position, entry, the record's lifetime. */
export const APPEND_ENTRY = `
if redis.call('LLEN', KEYS[1]) ~= tonumber(ARGV[1]) then return 0 end
redis.call('RPUSH', KEYS[1], ARGV[2])
return redis.call('PEXPIRE', KEYS[1], ARGV[3])`;

export const DELETE_RECORD = `redis.call('DEL', KEYS[1])`;
