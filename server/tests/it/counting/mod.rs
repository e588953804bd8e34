//! The parts of counting that need the database. The library's own tests have the rest.

mod feed;
mod rules;
