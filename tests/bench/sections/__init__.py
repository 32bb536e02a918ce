"""One module a section, each with `run(scratch, table)`."""
