//! The phrases about a trial that the terminal and the site share.

use std::fmt;

use super::case::{Case, Use};
use super::cell::Cell;

/// NEW's speed over OLD's, as "3.1x faster" or "1.08x slower".
pub fn speed_words(ratio: f64) -> String {
    let (factor, direction) =
        if ratio < 1.0 { (ratio.recip(), "slower") } else { (ratio, "faster") };
    format!("{factor:.*}x {direction}", decimals(factor))
}

fn decimals(factor: f64) -> usize {
    if factor < 2.0 { 2 } else { 1 }
}

impl Cell {
    /// The ratio with its interval, as "1.08x slower (1.04 to 1.12)". It is for a cell whose change
    /// is faster or slower.
    pub fn words(&self) -> String {
        let (factor, least, most) = if self.ratio < 1.0 {
            (self.ratio.recip(), self.high.recip(), self.low.recip())
        } else {
            (self.ratio, self.low, self.high)
        };
        let decimals = decimals(factor);
        format!("{} ({least:.decimals$} to {most:.decimals$})", speed_words(self.ratio))
    }
}

impl Use {
    pub fn words(self) -> &'static str {
        match self {
            Self::Repeat => "repeated",
            Self::ThenRead => "then read",
            Self::Fresh => "into fresh pages",
        }
    }
}

/// Such as "16 MiB, distance 2064, then read".
impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, distance {}, {}", self.size, self.distance, self.usage.words())
    }
}
