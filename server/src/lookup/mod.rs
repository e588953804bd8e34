//! From whatever someone types or pastes to steppings. Several matches stay several.
//!
//! Numbers that a CPU reported come first. Then come a product's name, and last a code name.

mod answer;
mod candidate;
mod codenames;
mod lookups;
mod nearest;
mod numbers;
mod parts;
mod passages;
mod readings;
mod sightings;
#[cfg(test)]
mod tests;

pub(crate) use self::answer::{Caveat, LookupAnswer};
pub(crate) use self::candidate::{Candidate, MatchBasis};
pub(crate) use self::lookups::{LookupOutcome, Lookups};
