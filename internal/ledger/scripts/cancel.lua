-- Stops a running sweep. Workers learn of it when they renew their leases.
-- Returns the state that the sweep is left in, or nil if there is none.
if state() == 'running' then
  deactivate()
  for _, set in ipairs({offered, running}) do
    for _, batch in ipairs(redis.call('ZRANGE', set, 0, -1)) do requeue(batch) end
  end
  redis.call('HSET', head, 'state', 'cancelled', 'ended', now)
end
return state()
