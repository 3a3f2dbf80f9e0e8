-- Makes a staged sweep exist, all at once.
-- KEYS 14 and 15: the staged results and files.
-- ARGV: sweep; the number of staged results and of file parts; the number n of
-- words that follow for the head; those; then a batch and its description for each.
if not state() then
  if redis.call('LLEN', KEYS[14]) ~= tonumber(ARGV[2]) or redis.call('HLEN', KEYS[15]) ~= tonumber(ARGV[3]) then
    return redis.error_reply('ERR part of the upload was lost; submit again')
  end
  local last = 4 + ARGV[4]
  redis.call('HSET', head, 'submitted', now, unpack(ARGV, 5, last))
  for staged, final in pairs({[KEYS[14]] = results, [KEYS[15]] = files}) do
    if redis.call('PERSIST', staged) == 1 then redis.call('RENAME', staged, final) end
  end
  for i = last + 1, #ARGV, 2 do
    redis.call('HSET', batches, ARGV[i], ARGV[i + 1])
    redis.call('RPUSH', waiting, ARGV[i])
  end
  redis.call('SADD', sweeps, sweep)
  activate()
end
redis.call('UNLINK', KEYS[14], KEYS[15])
return offer()
