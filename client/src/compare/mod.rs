//! The facts, verdicts and thresholds that differ between runs before and after. Speeds are left to
//! trials, because those of separate runs cannot be compared. Nothing here does I/O.

mod facts;
#[cfg(test)]
mod tests;
mod text;
mod thresholds;
mod verdicts;

pub(crate) use self::text::{after_update, diff};
