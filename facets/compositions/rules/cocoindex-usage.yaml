name: cocoindex-usage
type: rule
description: Says when semantic search beats grep and how to treat the shared index. Use when looking for code by what it does, or when the cocoindex-code server is slow or fails.
instruction: rules/cocoindex-usage
