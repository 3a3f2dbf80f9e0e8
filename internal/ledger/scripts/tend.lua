-- Sets a sweep's share of the fleet, and repairs what workers and the queue dropped.
-- ARGV: sweep; its share; 1 to take back batches whose lease has run out; the age in
-- milliseconds at which a ticket is in doubt; 1 if some worker is idle.
if state() ~= 'running' then return offer() end
redis.call('HSET', head, 'share', ARGV[2])
if ARGV[3] == '1' then
  for _, batch in ipairs(redis.call('ZRANGEBYSCORE', running, '-inf', now)) do
    redis.call('HINCRBY', deaths, batch, 1)
    requeue(batch)
  end
end

-- An old ticket is enqueued again, which changes nothing if the queue still has it.
-- If a worker is idle the queue will never deliver it, and it needs a new name.
local old = redis.call('ZRANGEBYSCORE', offered, '-inf', now - ARGV[4], 'WITHSCORES')
if ARGV[5] == '1' then
  for i = 1, #old, 2 do
    redis.call('ZADD', offered, now, old[i])
    old[i + 1] = string.format('%d', now)
  end
end
return offer(old)
