-- Leases a batch that is offered or parked.
-- ARGV: sweep, batch, the lease in milliseconds.
-- Returns a Lease in JSON, or nil.
local batch = ARGV[2]
local since = redis.call('ZSCORE', offered, batch)
if state() ~= 'running' or not (since or redis.call('ZSCORE', parked, batch)) then return nil end
redis.call('ZADD', running, now + ARGV[3], batch)
redis.call('ZREM', offered, batch)
redis.call('ZREM', parked, batch)
if redis.call('HEXISTS', head, 'older_at') == 0 then
  sample('older')
  sample('newer')
end
local settings = redis.call('HMGET', head, 'timeout', 'trace')
return string.format('{"work":%s,"deaths":%s,"timeout":%s,"trace":%s,"waited":%d}',
  redis.call('HGET', batches, batch), redis.call('HGET', deaths, batch) or '0',
  settings[1], cjson.encode(settings[2]), (now - (since or now)) * 1e6)
