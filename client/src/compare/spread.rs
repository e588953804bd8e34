//! Whether the figures of several runs a side differ by more than they do among themselves.

/// Two runs agree by luck too often: on an idle machine, most such comparisons showed a change.
pub(super) const FEWEST_RUNS: usize = 3;

/// One figure of each run, before and after. All are positive.
pub(super) struct Sides {
    before: Extremes,
    after: Extremes,
}

struct Extremes {
    least: f64,
    most: f64,
}

impl Extremes {
    /// `None` for too few figures to show a spread.
    fn of(figures: impl IntoIterator<Item = f64>) -> Option<Self> {
        let figures = Vec::from_iter(figures);
        let least = figures.iter().copied().min_by(f64::total_cmp)?;
        let most = figures.iter().copied().max_by(f64::total_cmp)?;
        (figures.len() >= FEWEST_RUNS).then_some(Self { least, most })
    }
}

impl Sides {
    /// `None` unless each side has [`FEWEST_RUNS`] figures.
    pub(super) fn of(
        before: impl IntoIterator<Item = f64>,
        after: impl IntoIterator<Item = f64>,
    ) -> Option<Self> {
        Some(Self { before: Extremes::of(before)?, after: Extremes::of(after)? })
    }

    /// The largest figure over the least, on the side where that is more.
    pub(super) fn spread(&self) -> f64 {
        (self.before.most / self.before.least).max(self.after.most / self.after.least)
    }

    /// After over before, for the two figures that lie nearest each other. 1 if the sides overlap.
    pub(super) fn gap(&self) -> f64 {
        if self.after.least > self.before.most {
            self.after.least / self.before.most
        } else {
            (self.after.most / self.before.least).min(1.0)
        }
    }
}
