//! `sync` settles a merge.
