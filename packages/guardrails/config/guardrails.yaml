# Each rule is deny, ask or off. `orchex guard list` says what they stop.
rules:
  rm-recursive: deny
  chmod-recursive: deny
  git-force-push: deny
  git-reset-hard: deny
  git-clean: deny
  git-discard: deny
  sql-destroy: deny
  disk-overwrite: deny
  machine-halt: deny
  unreadable-command: deny
  protect-harness: deny
  protect-env: deny
  protect-generated: deny
  database-reset: ask
  container-volumes: ask
  infra-destroy: ask
  cloud-delete: ask
  hosted-delete: ask
  device-wipe: ask
  rm-outside: ask
  rm-unbounded: ask
  git-history: ask
  git-lose-work: ask
  env-loss: ask
  unsaved: ask
  push-to-main: off
# What is saved before a command deletes or overwrites files. Above the first two limits, `unsaved` applies.
snapshots: { enabled: true, max_mb: 100, max_files: 5000, keep_days: 14, keep_mb: 1000 }
# These two become `permissions` and `sandbox` in settings.json, so a personal override does not change them.
allow: { directories: [], commands: [], domains: [] }
sandbox: false
repeated_failure_limit: 3
git_context: false
link_check: { enabled: false, max_links: 10, timeout: 5, allow_hosts: [], only_allowed: false }
