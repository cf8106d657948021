# The metrics that any suite may use. A family declares its own in the metrics.yaml of its folder.
latency_ms:
  unit: ms
  better: lower
  about: The time that the answer took, without building the index.
index_ms:
  unit: ms
  better: lower
  about: The time that building the index of the tree took.
startup_ms:
  unit: ms
  better: lower
  about: The time that the arm's MCP server took to start and to answer the handshake, which is no part of latency_ms.
first_request_ms:
  unit: ms
  better: lower
  about: The time from the start of the agent's CLI to its first request to the model, which is part of the rollout's time.
timeout_rate:
  unit: rate
  better: lower
  about: The share of rollouts in which the arm ran out of time.
model_tokens:
  unit: tokens
  better: lower
  about: All that the model read and wrote in the turns that led to the answer, cached input included.
cost_usd:
  unit: USD
  better: lower
  about: What the model's requests cost, over all attempts of the rollout.
turns:
  unit: count
  better: lower
  about: The number of the model's replies, without those of subagents.
tool_use_rate:
  unit: rate
  better: neither
  about: The share of rollouts in which the agent called an MCP tool.
tool_calls:
  unit: count
  better: neither
  about: The number of calls that the agent made to MCP tools.
turn_limit_rate:
  unit: rate
  better: lower
  about: The share of rollouts that the limit on turns stopped.
usd_limit_rate:
  unit: rate
  better: lower
  about: The share of rollouts that the limit on dollars stopped.
busy_answers:
  unit: count
  better: lower
  about: The number of times that a server only told the agent to ask again later.
false_done:
  unit: rate
  better: lower
  about: The share of rollouts in which the agent said that it was done, but its edit fails.
false_done_green:
  unit: rate
  better: lower
  about: The share of rollouts in which the agent's last verification was green and no edit followed, but its edit fails.
false_done_said:
  unit: rate
  better: lower
  about: The same as false_done.
said_done_rate:
  unit: rate
  better: neither
  about: The share of rollouts whose last message says that the change is done.
said_not_done_rate:
  unit: rate
  better: neither
  about: The share of rollouts whose last message says that the change is not done.
said_unclear_rate:
  unit: rate
  better: neither
  about: The share of rollouts whose last message does not make clear whether the change is done.
reached_green:
  unit: rate
  better: higher
  about: The share of rollouts in which a build, a test run or a check after the first edit was green.
iterations_to_green:
  unit: count
  better: lower
  about: The number of verifications from the first edit up to the first green one, in rollouts that had one.
builds_and_tests:
  unit: count
  better: lower
  about: The number of builds and test runs that the agent started.
builds:
  unit: count
  better: lower
  about: The number of builds that the agent started.
tests:
  unit: count
  better: lower
  about: The number of test runs that the agent started.
fuse_checks:
  unit: count
  better: neither
  about: The number of calls to Fuse's fuse_check tool.
