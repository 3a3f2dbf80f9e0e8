-- Put in front of every script about one sweep. keys.go describes the keys.
local head, batches, waiting, offered, running, parked, deaths, failures, results, files,
  sweeps, active, backlog = unpack(KEYS)
local sweep = ARGV[1]

local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

local function state() return redis.call('HGET', head, 'state') end

local function open(batch, description)
  redis.call('HSET', batches, batch, description)
  redis.call('SADD', backlog, sweep .. ':' .. batch)
end

-- unlist takes a batch off the sets that say where it is. It may stay in waiting.
local function unlist(batch)
  redis.call('ZREM', offered, batch)
  redis.call('ZREM', running, batch)
  redis.call('ZREM', parked, batch)
end

local function requeue(batch)
  unlist(batch)
  redis.call('LPUSH', waiting, batch)
end

local function deactivate()
  redis.call('SREM', active, sweep)
  for _, batch in ipairs(redis.call('HKEYS', batches)) do
    redis.call('SREM', backlog, sweep .. ':' .. batch)
  end
end

-- settle marks the sweep as done once no batch is open.
local function settle()
  if redis.call('HLEN', batches) == 0 then
    deactivate()
    redis.call('DEL', waiting)
    redis.call('HSET', head, 'state', 'done', 'ended', now)
  end
end

local function activate()
  redis.call('HSET', head, 'state', 'running')
  redis.call('HDEL', head, 'ended', 'older_at', 'newer_at')
  redis.call('SADD', active, sweep)
  for _, batch in ipairs(redis.call('HKEYS', batches)) do
    redis.call('SADD', backlog, sweep .. ':' .. batch)
  end
  settle()
end

-- sample notes the progress under a name. Rates are measured from the older sample.
local function sample(name)
  local done = redis.call('HMGET', head, 'rows_done', 'work_done')
  redis.call('HSET', head, name .. '_at', now, name .. '_rows', done[1], name .. '_work', done[2])
end

-- offer moves batches from waiting to offered until the sweep has its share of the
-- fleet. It returns the tickets to enqueue: the sweep's priority and trace, then a
-- batch and the time of its offer for each, starting with those of again.
local function offer(again)
  local settings = redis.call('HMGET', head, 'priority', 'trace', 'share', 'state')
  local tickets = {settings[1], settings[2]}
  if settings[4] ~= 'running' then return tickets end
  for _, item in ipairs(again or {}) do table.insert(tickets, item) end
  local room = settings[3] - redis.call('ZCARD', offered) - redis.call('ZCARD', running)
  while room > 0 do
    local batch = redis.call('LPOP', waiting)
    if not batch then break end
    if redis.call('HEXISTS', batches, batch) == 1 and not redis.call('ZSCORE', running, batch)
        and redis.call('ZADD', offered, 'NX', now, batch) == 1 then
      table.insert(tickets, batch)
      table.insert(tickets, string.format('%d', now))
      room = room - 1
    end
  end
  return tickets
end

