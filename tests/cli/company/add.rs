//! `add`, addresses and ranges.
