//! What differs between runs before and after by more than noise can explain. Nothing here does I/O.

mod facts;
mod rates;
mod spread;
#[cfg(test)]
mod tests;
mod text;
mod thresholds;
mod verdicts;

pub(crate) use self::text::{after_update, diff};
