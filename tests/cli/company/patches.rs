//! Patches, excludes, and what matches nothing.
