-- Closes a batch: stores and counts its rows, and opens what is left of it. Only
-- the first commit of a batch does anything, so it is safe to repeat.
-- ARGV: sweep, batch, records, failure, the deaths that the rest inherits, counts
-- as JSON; then a batch and its description for each part of the rest.
local batch, records, failure, inherited = ARGV[2], ARGV[3], ARGV[4], ARGV[5]
if state() ~= 'running' or redis.call('HEXISTS', batches, batch) == 0 then return offer() end

-- A full Redis refuses a script's first write or none, so this one comes first.
if records ~= '' then redis.call('RPUSH', results, records) end
if failure ~= '' then redis.call('RPUSH', failures, failure) end
for field, amount in pairs(cjson.decode(ARGV[6])) do
  redis.call('HINCRBYFLOAT', head, field, amount)
end
unlist(batch)
redis.call('HDEL', batches, batch)
redis.call('HDEL', deaths, batch)
redis.call('SREM', backlog, sweep .. ':' .. batch)
for i = #ARGV - 1, 7, -2 do
  open(ARGV[i], ARGV[i + 1])
  redis.call('LPUSH', waiting, ARGV[i])
  if inherited ~= '0' then redis.call('HSET', deaths, ARGV[i], inherited) end
end

local newer = redis.call('HMGET', head, 'newer_at', 'newer_rows', 'newer_work')
if newer[1] and now - newer[1] > 30000 then
  redis.call('HSET', head, 'older_at', newer[1], 'older_rows', newer[2], 'older_work', newer[3])
  sample('newer')
end
settle()
return offer()
