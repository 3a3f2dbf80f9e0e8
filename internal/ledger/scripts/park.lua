-- Sets a batch aside for a worker with more memory.
-- ARGV: sweep, batch, its bytes.
local batch = ARGV[2]
if redis.call('ZSCORE', running, batch) then
  redis.call('ZADD', parked, ARGV[3], batch)
  redis.call('ZREM', running, batch)
end
return offer()
