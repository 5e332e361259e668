"""The Lua scripts that run in Redis. Each is atomic, and safe to run twice.

All get the same keys, and as their first argument a name for the epoch, should one have to begin.
Entry N of the stream has the id N-0, and none is ever removed, so a gap cannot go unnoticed.
"""

KEYS = ("ledger", "meta", "ids", "members", "turn", "scratch")

# A server that was flushed, trimmed or partly evicted starts a new epoch, which members refill.
_OPENING = """
local ledger, meta, ids, members, turn, scratch = unpack(KEYS)
local length = redis.call('XLEN', ledger)
if tonumber(redis.call('HGET', meta, 'length') or -1) ~= length
    or redis.call('SCARD', ids) ~= length then
  redis.call('DEL', unpack(KEYS))
  redis.call('HSET', meta, 'epoch', ARGV[1], 'generation', 0, 'length', 0, 'roster', 0)
  length = 0
end
local function get(name) return redis.call('HGET', meta, name) end
local function now() return tonumber(redis.call('TIME')[1]) end
local function entries(after)
  return redis.call('XRANGE', ledger, (after + 1) .. '-0', '+', 'COUNT', 100)
end
"""

# After entry 2, about 3 bytes of events, leaving out those that store 4 says it has.
FETCH = f"""{_OPENING}
local at, room, bodies = tonumber(ARGV[2]), tonumber(ARGV[3]), {{}}
local known = redis.call('XRANGE', ledger, at .. '-0', at .. '-0')[1]
local before = known and known[2][2] or ''
local last = before
while at < length and room > 0 do
  for _, entry in ipairs(entries(at)) do
    if room <= 0 then break end
    local _, id, _, holder, _, body = unpack(entry[2])
    if ARGV[4] == '' or holder ~= ARGV[4] then bodies[#bodies + 1] = body end
    at, last, room = at + 1, id, room - #body - 1
  end
end
return {{get('epoch'), get('generation'), get('roster'), length, before, at, last,
        table.concat(bodies)}}
"""

# In epoch 2 and on turn 3, either of which may be empty, for store 4: ids and bodies from 5 on.
APPEND = f"""{_OPENING}
if (ARGV[2] ~= '' and ARGV[2] ~= get('epoch')) or (ARGV[3] ~= '' and ARGV[3] ~= get('turn')) then
  return -1
end
local before = length
for at = 5, #ARGV, 2 do
  if redis.call('SADD', ids, ARGV[at]) == 1 then
    length = length + 1
    redis.call('XADD', ledger, length .. '-0', 'id', ARGV[at], 'by', ARGV[4], 'event', ARGV[at + 1])
  end
end
if length > before then redis.call('HSET', meta, 'length', length) end
return length - before
"""

# Gives owner 2 the turn to decide for 3 milliseconds. A turn that lapses is good until the next.
TAKE_TURN = f"""{_OPENING}
if now() < tonumber(get('healing') or 0) then
  local awaited = {{}}
  for _, name in ipairs(redis.call('HVALS', members)) do
    if name:sub(1, 1) == '?' then awaited[#awaited + 1] = name:sub(2) end
  end
  if #awaited > 0 then return awaited end
end
if not redis.call('SET', turn, ARGV[2], 'NX', 'PX', ARGV[3])
    and redis.call('GET', turn) ~= ARGV[2] then
  return 0
end
redis.call('HSET', meta, 'turn', ARGV[2])
return 1
"""

END_TURN = f"""{_OPENING}
if redis.call('GET', turn) == ARGV[2] then redis.call('DEL', turn) end
"""

# In epoch 2 and generation 3: entry numbers and their new bodies from 4 on.
REWRITE = f"""{_OPENING}
if ARGV[2] ~= get('epoch') or ARGV[3] ~= get('generation') then return 0 end
local changed, at = {{}}, 0
for index = 4, #ARGV, 2 do changed[ARGV[index] .. '-0'] = ARGV[index + 1] end
redis.call('DEL', scratch)
while at < length do
  for _, entry in ipairs(entries(at)) do
    entry[2][6] = changed[entry[1]] or entry[2][6]
    redis.call('XADD', scratch, entry[1], unpack(entry[2]))
    at = at + 1
  end
end
redis.call('RENAME', scratch, ledger)
redis.call('HINCRBY', meta, 'generation', 1)
return 1
"""

# Store 3, named 4, has supplied all that it holds to epoch 2. After a loss, the stores and names
# from 6 on are awaited for 5 seconds, as each may hold decisions that the server has lost.
# A turn that was granted before anybody knew to wait for them is void.
ENROL = f"""{_OPENING}
if ARGV[2] ~= get('epoch') then return 0 end
for at = 6, #ARGV, 2 do
  if redis.call('HSETNX', members, ARGV[at], '?' .. ARGV[at + 1]) == 1 then
    redis.call('HDEL', meta, 'turn')
  end
  redis.call('HSETNX', meta, 'healing', now() + ARGV[5])
end
redis.call('HSET', members, ARGV[3], ARGV[4])
return redis.call('HINCRBY', meta, 'roster', 1)
"""

MEMBERS = f"""{_OPENING}
return redis.call('HGETALL', members)
"""

LEAVE = f"""{_OPENING}
redis.call('HDEL', members, ARGV[2])
redis.call('HINCRBY', meta, 'roster', 1)
"""

STOP_WAITING = f"""{_OPENING}
if get('healing') then redis.call('HSET', meta, 'healing', 0) end
"""
