"""What the sections share: scratch projects, content, timing and tables."""
