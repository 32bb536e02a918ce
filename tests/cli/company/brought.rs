//! Sources that packages bring, and renamed packages.
