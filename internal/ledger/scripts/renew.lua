-- Extends a batch's lease, even one that had run out: the first commit wins.
-- ARGV: sweep, batch, the lease in milliseconds. Returns 0 if it is no longer wanted.
local batch = ARGV[2]
if state() ~= 'running' or redis.call('HEXISTS', batches, batch) == 0 then return 0 end
redis.call('ZADD', running, now + ARGV[3], batch)
redis.call('ZREM', offered, batch)
return 1
