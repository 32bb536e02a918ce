//! A hook and its script come and go together.
