//! What came of timing the command under one cure.

use serde::{Deserialize, Serialize};

use super::accounts::Estimate;
use super::cure::Environment;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TimedCure {
    pub environment: Environment,
    /// Absent if the command ended otherwise.
    pub gain: Option<Gain>,
    /// Under another allocator, the share that was still in the window.
    pub in_window: Option<Estimate>,
    /// How the command ended, if not as it did without the cure.
    pub odd_end: Option<String>,
}

/// The time without the cure over the time with it, in each round.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Gain {
    pub median: f64,
    pub lowest: f64,
    pub highest: f64,
}

impl Gain {
    /// Only a cure that won every round is offered as one that works.
    pub fn is_proven(self) -> bool {
        self.lowest > 1.0
    }
}
