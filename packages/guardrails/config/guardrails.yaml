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
# These two become `permissions` and `sandbox` in settings.json, so a personal override does not change them.
allow: { directories: [], commands: [], domains: [] }
sandbox: false
repeated_failure_limit: 3
git_context: false
link_check: { enabled: false, max_links: 10, timeout: 5, allow_hosts: [], only_allowed: false }
