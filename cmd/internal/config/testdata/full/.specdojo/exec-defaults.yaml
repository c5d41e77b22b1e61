target: main
land: merge
parallel: 3
timeout: 1h
setup: [npm ci]
verify:
  - npm test
  - [sh, -c, a && b]
max_repairs: 0
reporter: second
protect: ["deploy/**"]
commit_message: "feat({id}): {title}"
sandbox: {mode: off, writable: ["~/.gradle", "$BUILD_CACHE"]}
exceptions:
  - {rule: SEC-001, member: opus, approved_by: sam, expires: 2027-03-01, reason: disposable machine, ref: ADR-7, until: it is replaced}
rate_limit_policy:
  cooldown_seconds: {overloaded: 30}
  on_non_critical: {action: block}
  on_critical:
    action: retry
    retry: {max_attempts: 5, initial_wait_seconds: 0.5, backoff_multiplier: 1.5}
    on_exhausted: try_next
providers:
  codex:
    command_template: codex exec --json --sandbox {sandbox} --model {model}
    command_params:
      by_mode: {edit: {sandbox: workspace-write}, review: {sandbox: read-only}}
      by_proficiency: {normal: {model: small}, expert: {model: large}}
      by_nickname: {second: {model: medium}}
    max_concurrency: 2
  local:
    command_template: my-agent --name {nickname}
    rate_limit_detection: {exit_codes: [75], stderr_patterns: ["model is loading"]}
