-- Sets a sweep running again.
-- ARGV: sweep; a new priority or ''; a new timeout or 0; 1 to reopen its failures.
if not state() then return nil end
if ARGV[2] ~= '' then redis.call('HSET', head, 'priority', ARGV[2]) end
if ARGV[3] ~= '0' then redis.call('HSET', head, 'timeout', ARGV[3]) end
if ARGV[4] == '1' then
  for _, text in ipairs(redis.call('LRANGE', failures, 0, -1)) do
    local failure = cjson.decode(text)
    open(failure.id, failure.batch)
    redis.call('RPUSH', waiting, failure.id)
    redis.call('HINCRBY', head, 'tasks_done', -failure.tasks)
    redis.call('HINCRBY', head, 'rows_done', -failure.rows)
    redis.call('HINCRBYFLOAT', head, 'work', failure.work)
  end
  redis.call('DEL', failures)
  redis.call('HDEL', head, 'failed', 'timed_out')
end
if state() ~= 'running' and redis.call('HLEN', batches) > 0 then activate() end
return offer()
