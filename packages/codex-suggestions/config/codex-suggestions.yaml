# Writes to these paths, such as core/**, are blocked until Codex has been consulted in the session.
block_paths: []
