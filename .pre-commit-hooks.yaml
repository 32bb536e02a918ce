- id: orchex-check
  name: orchex check
  description: Fails when the harness is out of date. Runs the orchex on PATH, as the agents' hooks do.
  entry: orchex check
  language: system
  pass_filenames: false
  # pre-commit passes over deleted files, and a deleted output is a finding.
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
