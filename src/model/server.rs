pub use crate::catalog::manifest::Server;
