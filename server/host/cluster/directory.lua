-- The cluster's directory. Valkey runs each call as a whole, so no two servers interleave.
-- ARGV is the operation, the caller's id ("HOST:PORT NONCE"), and the operation's arguments.
-- Times are milliseconds on Valkey's clock. Nothing here is the only copy of anything: the shared
-- volume says which worlds exist, and each server's report says which it runs.

local STATE = 'cairn:state' -- hash: heard_at, takeover_at, scan_at, volume
local LEASES = 'cairn:leases' -- sorted set: server, by the end of its lease
local CAPACITY = 'cairn:capacity' -- hash: server -> most worlds; 0 while it leaves
local BUSY = 'cairn:busy' -- hash: server -> load beyond its count of worlds
local ADDRESSES = 'cairn:addresses' -- sorted set: recent servers' addresses, by when last heard
local NAMES = 'cairn:names' -- sorted set: world, in the order of its bytes
local OWNERS = 'cairn:owners' -- hash: world -> server, or NOBODY
local FIGURES = 'cairn:figures' -- hash: world -> "bodies awake clients tick"
local WORLDS = 'cairn:worlds:' -- and a server: the set of its worlds
local INBOX = 'cairn:inbox:' -- and a server: the list of its orders, and a channel that wakes it
local NOBODY = ''

local OUTAGE = 1000 -- so long a silence from all servers is taken to be Valkey's own
local SCAN_INTERVAL = 30000
local ADDRESS_LIFE = 3600000 -- a page outlives the server that it came from
local PLACED_PER_CALL = 1000

local call, me = redis.call, ARGV[2]
local time = call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local function state(field)
  return tonumber(call('HGET', STATE, field)) or 0
end

local function live_servers()
  return call('ZRANGEBYSCORE', LEASES, now, '+inf')
end

-- An order is {kind, sender, number, world, word, body}, all strings.
local function send(server, order)
  if call('ZSCORE', LEASES, server) then
    call('RPUSH', INBOX .. server, cmsgpack.pack(order))
    call('PUBLISH', INBOX .. server, '')
  end
end

local function take_orders(server)
  local orders = call('LRANGE', INBOX .. server, 0, -1)
  call('DEL', INBOX .. server)
  for i, packed in ipairs(orders) do
    orders[i] = cmsgpack.unpack(packed)
  end
  return orders
end

local function assign(world, server)
  local before = call('HGET', OWNERS, world)
  if before then
    call('SREM', WORLDS .. before, world)
  end
  call('HSET', OWNERS, world, server)
  call('SADD', WORLDS .. server, world)
  call('ZADD', NAMES, 0, world)
end

local function forget(world, server)
  if call('SREM', WORLDS .. server, world) == 1 then
    call('HDEL', OWNERS, world)
    call('HDEL', FIGURES, world)
    call('ZREM', NAMES, world)
  end
end

-- ---- Placement ----

local candidates

local function list_candidates()
  candidates = {}
  for _, server in ipairs(live_servers()) do
    local worlds = call('SCARD', WORLDS .. server)
    candidates[server] = {
      room = tonumber(call('HGET', CAPACITY, server)) - worlds,
      load = tonumber(call('HGET', BUSY, server)) + worlds,
    }
  end
end

-- The least loaded server with room, or `preferred` if that has room. It counts the new world.
local function choose(preferred)
  if not candidates then
    list_candidates()
  end
  local best
  for server, each in pairs(candidates) do
    if each.room > 0 and (not best or server == preferred or
        (best ~= preferred and each.load < candidates[best].load)) then
      best = server
    end
  end
  if best then
    candidates[best].room = candidates[best].room - 1
    candidates[best].load = candidates[best].load + 1
  end
  return best
end

local function place_unowned()
  for _, world in ipairs(call('SRANDMEMBER', WORLDS .. NOBODY, PLACED_PER_CALL)) do
    local server = choose()
    if not server then
      return
    end
    assign(world, server)
    send(server, {'open', NOBODY, '0', world, '', ''})
  end
end

-- ---- Membership ----

local function wake_all()
  for _, server in ipairs(live_servers()) do
    call('PUBLISH', INBOX .. server, '')
  end
end

-- Orders that the server never read go back to their senders, who may safely repeat them.
local function expel(server)
  call('ZREM', LEASES, server)
  call('HDEL', CAPACITY, server)
  call('HDEL', BUSY, server)
  for _, order in ipairs(take_orders(server)) do
    if order[1] == 'create' then
      forget(order[4], server)
    end
    if order[1] ~= 'answer' then
      send(order[2], {'answer', server, order[3], order[4], 'retry', ''})
    end
  end
  for _, world in ipairs(call('SMEMBERS', WORLDS .. server)) do
    assign(world, NOBODY)
  end
end

-- After an outage, every server gets a whole lease in which to come back and report.
local function renew(lease, capacity, busy)
  if math.abs(now - state('heard_at')) > OUTAGE then
    call('HSET', STATE, 'takeover_at', now + lease, 'scan_at', now + lease)
  end
  call('HSET', STATE, 'heard_at', now)
  call('HSET', CAPACITY, me, capacity)
  call('HSET', BUSY, me, busy)
  call('ZADD', ADDRESSES, now, string.match(me, '^%S+'))
  call('ZREMRANGEBYSCORE', ADDRESSES, '-inf', now - ADDRESS_LIFE)
  return call('ZADD', LEASES, now + lease, me)
end

-- Makes the directory agree with the caller's list of worlds, which starts at ARGV[first].
local function reconcile(first, orders, lease)
  local held = {}
  for i = first, #ARGV, 2 do
    local world, figures = ARGV[i], ARGV[i + 1]
    local owner = call('HGET', OWNERS, world)
    held[world] = true
    if not owner or owner == NOBODY then
      assign(world, me)
      owner = me
    end
    if owner == me and figures ~= '' then
      call('HSET', FIGURES, world, figures)
    end
  end
  for _, order in ipairs(orders) do
    held[order[4]] = true
  end
  for _, world in ipairs(call('SMEMBERS', WORLDS .. me)) do
    if not held[world] then -- whoever runs it says so before the scan
      forget(world, me)
      call('HSET', STATE, 'scan_at', now + lease)
    end
  end
end

local ops = {}

-- Renews the lease, and gives {is new, should scan the volume, orders, servers, addresses}.
function ops.sync(volume, lease, capacity, busy, has_report)
  if call('HGET', STATE, 'volume') ~= volume then
    if #live_servers() > 0 then
      return redis.error_reply('VOLUME its other servers have another --state-dir')
    end
    call('HSET', STATE, 'volume', volume, 'heard_at', 0)
  end
  local is_new = renew(tonumber(lease), capacity, busy)
  if is_new == 1 then
    wake_all()
  end
  local orders = take_orders(me)
  if has_report == '1' then
    reconcile(8, orders, tonumber(lease))
  end
  if now >= state('takeover_at') then
    for _, server in ipairs(call('ZRANGEBYSCORE', LEASES, '-inf', now - 1)) do
      expel(server)
    end
  end
  if has_report == '1' or is_new == 0 then -- or it might be given what it runs already
    place_unowned()
  end
  local should_scan = now >= state('scan_at')
  if should_scan then
    call('HSET', STATE, 'scan_at', now + SCAN_INTERVAL)
  end
  return {is_new, should_scan and 1 or 0, orders, call('ZRANGE', LEASES, 0, -1),
          call('ZRANGE', ADDRESSES, 0, -1)}
end

-- The arguments are the worlds on the volume. Those that nobody has reported get a server.
function ops.adopt()
  if now < state('takeover_at') then
    return 0
  end
  for i = 3, #ARGV do
    if call('HEXISTS', OWNERS, ARGV[i]) == 0 then
      assign(ARGV[i], NOBODY)
    end
  end
  place_unowned()
  return 1
end

function ops.leave()
  expel(me)
  place_unowned()
  wake_all()
  return 1
end

-- ---- Clients' requests. The first two give {outcome, server}. ----

function ops.create(number, world, scene_name, scene_map)
  if call('HEXISTS', OWNERS, world) == 1 then
    return {'taken', ''}
  end
  local server = choose()
  if not server then
    return {call('ZSCORE', LEASES, me) and 'full' or 'retry', ''}
  end
  assign(world, server)
  send(server, {'create', me, number, world, scene_name, scene_map})
  return {'sent', server}
end

function ops.remove(number, world)
  local owner = call('HGET', OWNERS, world)
  if not owner or owner == NOBODY then
    return {owner and 'retry' or 'unknown', ''}
  end
  send(owner, {'remove', me, number, world, '', ''})
  return {'sent', owner}
end

function ops.locate(world)
  return call('HGET', OWNERS, world)
end

-- Asks every server for fresh figures, and gives the number of answers to expect.
function ops.survey(number)
  local servers = live_servers()
  for _, server in ipairs(servers) do
    send(server, {'report', me, number, '', '', ''})
  end
  return #servers
end

-- Gives {world, server, figures} for each.
function ops.list(after, most)
  local page = call('ZRANGEBYLEX', NAMES, '(' .. after, '+', 'LIMIT', 0, most)
  for i, world in ipairs(page) do
    page[i] = {world, call('HGET', OWNERS, world), call('HGET', FIGURES, world) or ''}
  end
  return page
end

-- ---- For the server that has a world ----

function ops.answer(server, number, world, code, message, is_gone)
  if is_gone == '1' then
    forget(world, me)
  end
  send(server, {'answer', me, number, world, code, message})
  return 1
end

-- The choice counts as load until that server next renews its lease.
function ops.choose()
  local server = choose()
  if server then
    call('HINCRBY', BUSY, server, 1)
  end
  return server or false
end

-- Has a world that is closed here opened, by `preferred` if may be. 1 if an answer will come.
function ops.pass(number, world, preferred)
  local owner = call('HGET', OWNERS, world)
  if owner and owner ~= me then
    return 0
  end
  assign(world, NOBODY)
  local server = choose(preferred)
  if not server then
    return 0
  end
  assign(world, server)
  send(server, {'open', me, number, world, '', ''})
  return 1
end

return ops[ARGV[1]](unpack(ARGV, 3, 8))
