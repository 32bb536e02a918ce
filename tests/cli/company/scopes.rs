//! Scopes of a monorepo.
