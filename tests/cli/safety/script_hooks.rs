//! A script hook means what it would mean to the client.
