//! The same result on every checkout.
