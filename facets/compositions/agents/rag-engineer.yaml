name: rag-engineer
type: agent
description: Tunes chunking, embeddings and ranking. Use for retrieval over documents.
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write, Bash, Skill, mcp__cocoindex-code"
persona: implementer
policies: [routed-work, cli-language, project-standard]
instruction: agents/rag-engineer
