//! One catalog for many repositories.

mod add;
mod audit;
mod brought;
mod fleet;
mod guards;
mod patches;
mod scopes;
mod targets;
mod variables;
mod whole_job;
