//! What one run measured of glibc's non-temporal loop at a size where programs really meet it.

use offsetbench_report::analysis::{Analysis, Placement};
use offsetbench_report::glibc::{Hardware, Release};
use offsetbench_report::trial::{Call, Cell, TrialSummary, Use};
use offsetbench_report::{Distance, Rate, Routine, Size, ThresholdKind, Window};
use serde::{Deserialize, Serialize};

/// The distances of a trial that a table shows: aligned, inside the window and far from it.
const SHOWN_DISTANCES: [usize; 3] = [0, 16, 2064];

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct LargeCopyRates {
    /// The release that ran.
    pub(crate) glibc: Release,
    pub(crate) size: Size,
    /// Whether a tunable lowered the threshold of that glibc, so that it took the loop.
    pub(crate) is_lowered: bool,
    /// The size from which the newest glibc takes the loop on this machine.
    pub(crate) newest_threshold: Option<Size>,
    /// A trial does not look for the window's ends.
    pub(crate) window: Option<Window>,
    /// Only a trial times distance 0.
    pub(crate) aligned: Option<RatesAt>,
    pub(crate) inside: RatesAt,
    pub(crate) outside: RatesAt,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct RatesAt {
    /// `None` where the two loops were timed at different distances on one side of the window.
    pub(crate) distance: Option<Distance>,
    pub(crate) glibc: Rate,
    pub(crate) one_page: Rate,
}

impl LargeCopyRates {
    /// From a run of our call about that loop, or from a default run that found its window.
    pub(crate) fn of(analysis: &Analysis<'_>, trial: Option<&TrialSummary>) -> Option<Self> {
        let report = analysis.report;
        // The sides of a trial inherit no tunables from the client.
        let libc = report.system.libc.as_ref().filter(|libc| trial.is_some() || !libc.altered())?;
        let glibc = Release::of(libc).filter(|release| release.interleaves_pages())?;
        let (size, is_lowered, aligned, [inside, outside]) = match trial {
            Some(trial) => {
                let [aligned, inside, outside] = cells_of_the_call(trial)?;
                (inside.case.size, true, Some(aligned.into()), [inside.into(), outside.into()])
            }
            None => {
                let confirmation = analysis.large_copy.confirmation?;
                (confirmation.size, confirmation.threshold_lowered, None, on_ladder(analysis)?)
            }
        };
        let newest = Release::NEWEST.defaults(&Hardware::of(&report.cpu));
        Some(Self {
            glibc,
            size,
            is_lowered,
            newest_threshold: newest
                .and_then(|newest| newest.threshold(ThresholdKind::NonTemporal)),
            window: analysis.verdicts.large_copy.windows().first().copied(),
            aligned,
            inside,
            outside,
        })
    }

    /// How many times slower glibc is inside the window than outside it.
    pub(crate) fn slowdown(&self) -> f64 {
        self.outside.glibc.over(self.inside.glibc)
    }
}

impl From<&Cell> for RatesAt {
    fn from(cell: &Cell) -> Self {
        let distance = Some(cell.case.distance);
        Self { distance, glibc: cell.old_mb_per_s, one_page: cell.new_mb_per_s }
    }
}

/// Those of [`SHOWN_DISTANCES`], at the call's largest size.
fn cells_of_the_call(trial: &TrialSummary) -> Option<[&Cell; 3]> {
    let call = Call::one_page();
    if trial.id != call.matchup.id() || trial.ignored_tunables.is_some() {
        return None;
    }
    let [aligned, inside, outside] = SHOWN_DISTANCES.map(|distance| {
        trial.cells.iter().find(|Cell { case, .. }| {
            (case.size, case.distance.index(), case.usage)
                == (call.sizes.last(), distance, Use::Repeat)
        })
    });
    Some([aligned?, inside?, outside?])
}

/// glibc inside the window and outside it, beside the ladder's loop of one page at the same size.
fn on_ladder(analysis: &Analysis<'_>) -> Option<[RatesAt; 2]> {
    let confirmation = analysis.large_copy.confirmation?;
    let one_page = |place| analysis.ladder.rate(&Routine::NON_TEMPORAL, confirmation.size, place);
    let window = *analysis.verdicts.large_copy.windows().first()?;
    let slow = Placement::Slow.distance(analysis.cpu_sweep.as_ref().map(|sweep| &sweep.reading));
    let mut of_glibc =
        analysis.report.points.iter().filter(|point| point.routine == Routine::LIBC_NON_TEMPORAL);
    let inside = RatesAt {
        distance: of_glibc.any(|point| point.distance == Some(slow)).then_some(slow),
        glibc: confirmation.inside,
        one_page: one_page(Placement::Slow).filter(|_| window.contains(slow))?,
    };
    let outside = RatesAt {
        distance: None,
        glibc: confirmation.outside,
        one_page: one_page(Placement::Ordinary)?,
    };
    Some([inside, outside])
}
