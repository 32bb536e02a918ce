# These shape committed files, so set them with `orchex config set cocoindex KEY VALUE`.
enabled: true
server_name: cocoindex-code
command: uvx
# `[full]` brings a local embedding model, so no API key is needed; the first start downloads about 1 GB.
args: ["--from", "cocoindex-code[full]", "cocoindex-code"]
targets:
  claude: { enabled: true }
  codex: { enabled: true }
  gemini: { enabled: true }
