//! A trial as a report stores it, and the id under which its runs meet.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::case::{Function, SIZES, Timings};
use super::cell::Cell;
use super::side::{Digest, Side, Tunables};
use crate::units::SizeRange;

/// What a trial compares. Runs with the same matchup can be pooled.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = TrialMatchup))]
pub struct Matchup {
    pub function: Function,
    pub old: Side,
    pub new: Side,
}

impl Matchup {
    /// Ids are links, so the text that is hashed here must never change.
    pub fn id(&self) -> TrialId {
        let (old, new) = (self.old.identity(), self.new.identity());
        let hash = Digest::sha256_of(format!("{}\n{old}\n{new}", self.function.name()).as_bytes());
        hash.as_str()[..TrialId::DIGITS].parse().expect("a digest is lowercase hex")
    }

    /// The command that runs this trial. No word in it needs quotes, and it may be broken at any
    /// space.
    pub fn command(&self, sizes: SizeRange) -> String {
        let mut command = format!("offsetbench trial {} {}", self.old, self.new);
        if self.function != Function::Memcpy {
            command += &format!(" --function {}", self.function.name());
        }
        if !SIZES.into_iter().all(|size| sizes.contains(size)) {
            command += &format!(" --sizes {}", sizes.short());
        }
        command
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Trial {
    pub matchup: Matchup,
    /// Those of the sides' tunables that had no effect on this machine's glibc.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ignored_tunables: Option<Tunables>,
    pub timings: Vec<Timings>,
}

impl Trial {
    pub fn summary(&self) -> TrialSummary {
        TrialSummary {
            id: self.matchup.id(),
            function: self.matchup.function,
            old: self.matchup.old.to_string(),
            new: self.matchup.new.to_string(),
            matchup: self.matchup.clone(),
            ignored_tunables: self.ignored_tunables.clone(),
            cells: Cell::all_of(&self.timings),
        }
    }
}

/// The first 16 hex digits of a hash of a [`Matchup`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = String))]
pub struct TrialId(u64);

impl TrialId {
    const DIGITS: usize = 16;
}

impl FromStr for TrialId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let id = u64::from_str_radix(text, 16).ok().map(Self);
        id.filter(|id| id.to_string() == text).ok_or("a trial's id is 16 lowercase hex digits")
    }
}

impl TryFrom<String> for TrialId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<TrialId> for String {
    fn from(id: TrialId) -> Self {
        id.to_string()
    }
}

impl fmt::Display for TrialId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:0width$x}", self.0, width = Self::DIGITS)
    }
}

/// What a run's summary says about its trial.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TrialSummary {
    pub id: TrialId,
    pub function: Function,
    /// The names of the sides, such as `libc` and `my_loop.c`.
    pub old: String,
    pub new: String,
    /// What the sides are, in full.
    pub matchup: Matchup,
    /// Those of the sides' tunables that had no effect on this machine's glibc.
    pub ignored_tunables: Option<Tunables>,
    pub cells: Vec<Cell>,
}
