//! From whatever someone types or pastes to steppings. Several matches stay several.
//!
//! Numbers that a CPU reported come first, and end the search. Then comes a product's name, and
//! last a code name. The text is neither stored nor logged.

mod answer;
mod candidate;
mod names;
mod parts;
mod passages;
mod paste;
#[cfg(test)]
mod tests;
mod unlabelled;

pub(crate) use self::answer::{Answer, Doubt, look_up, recognised};
pub(crate) use self::candidate::{Basis, Candidate, Target};
pub(crate) use self::paste::{PASTE_BYTES, PASTE_LINES, Paste};
