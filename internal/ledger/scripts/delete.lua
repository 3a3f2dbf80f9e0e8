-- Removes a sweep. Returns the tickets that were out for it, or nil if there is none.
if not state() then return nil end
local tickets = redis.call('HMGET', head, 'priority', 'trace')
for _, item in ipairs(redis.call('ZRANGE', offered, 0, -1, 'WITHSCORES')) do table.insert(tickets, item) end
deactivate()
redis.call('SREM', sweeps, sweep)
redis.call('UNLINK', unpack(KEYS, 1, 10))
return tickets
