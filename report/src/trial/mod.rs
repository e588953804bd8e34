//! A trial times two ways to copy against each other, in turns, within one run.
//!
//! A report stores a [`Trial`]: what the two [`Side`]s were, and the raw times of each [`Case`].
//! [`Trial::summary`] turns those times into one [`Cell`] for each case.

mod calls;
mod case;
mod cell;
mod side;
mod stored;
mod words;

pub use self::calls::Call;
pub use self::case::{Case, Function, SIZES, Timings, Use};
pub(crate) use self::cell::Estimate;
pub use self::cell::{CONFIDENCE, Cell, Change, FEWEST_ROUNDS, SAME_WITHIN};
pub use self::side::{Digest, FileName, Loop, Side, Tunables};
pub use self::stored::{Matchup, Trial, TrialId, TrialSummary};
pub use self::words::speed_words;
