//! Guards in packages.
