name: rag-engineer
type: agent
description: "Builds and tunes retrieval: parsing, chunking, embeddings, ranking. Use when answers must come from documents or search misses them."
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write, Bash"
persona: implementer
policies: [routed-work, cli-language, code-quality]
instruction: agents/rag-engineer
