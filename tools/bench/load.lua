-- wrk script that cycles through a file of NUL-separated raw HTTP requests, replacing @KEY@ with a
-- unique idempotency key. Prints the result as one line of JSON.
local heads, tails, sent_count, prefix = {}, {}, 0, ""

function init(args)
  for request in io.open(args[1], "rb"):read("*a"):gmatch("[^%z]+") do
    local head, tail = request:match("^(.-)@KEY@(.*)$")
    table.insert(heads, head or request)
    tails[#heads] = tail
  end
  prefix = args[2]
end

function request()
  local index = sent_count % #heads + 1
  sent_count = sent_count + 1
  if tails[index] then
    return heads[index] .. prefix .. string.format("%012d", sent_count) .. tails[index]
  end
  return heads[index]
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format(
    '{"response_count": %d, "error_count": %d, "seconds": %f, "p50_ms": %f, "p99_ms": %f}\n',
    summary.requests,
    errors.status + errors.connect + errors.read + errors.write + errors.timeout,
    summary.duration / 1e6, latency:percentile(50) / 1e3, latency:percentile(99) / 1e3))
end
