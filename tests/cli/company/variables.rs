//! Variables and inherited facets.
