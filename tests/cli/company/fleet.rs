//! `fleet` for a whole company.
