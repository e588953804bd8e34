//! All that a page of cohorts shows. A snapshot stores exactly this, for ever: a field may be added
//! with a default, but none may change its meaning or go. Anything else needs a new version.

use offsetbench_report::cpu::Platform;
use offsetbench_report::{Size, Window};
use serde::{Deserialize, Serialize};

use super::digest::{Duel, Extra, LadderRow};
use super::{Tallies, Tally};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Figures {
    pub(crate) title: String,
    pub(crate) subtitle: String,
    /// What the cohorts differ by.
    pub(crate) heading: String,
    /// Whether only the `libc` verdict is of interest.
    pub(crate) libc_only: bool,
    pub(crate) cohorts: Vec<Cohort>,
    /// How many of the smallest cohorts were left out.
    pub(crate) omitted: usize,
    pub(crate) changes: Vec<Change>,
    pub(crate) series: Vec<Series>,
}

impl Figures {
    pub(crate) const VERSION: i32 = 1;
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Cohort {
    /// The heading that it stands under, such as its family.
    pub(crate) group: Option<String>,
    pub(crate) group_link: Option<String>,
    pub(crate) name: String,
    /// A second line, such as its slug.
    pub(crate) detail: Option<String>,
    pub(crate) link: Option<String>,
    pub(crate) tallies: Tallies,
}

/// The same machines, before and after one of their facts changed.
#[derive(Serialize, Deserialize)]
pub(crate) struct Change {
    pub(crate) from: String,
    pub(crate) to: String,
    pub(crate) platform: Platform,
    pub(crate) before: Tally,
    pub(crate) after: Tally,
}

/// The curves of one cohort on one platform: medians over a sample of its machines.
#[derive(Serialize, Deserialize)]
pub(crate) struct Series {
    pub(crate) label: String,
    pub(crate) machines: usize,
    pub(crate) cpu: Option<Band>,
    pub(crate) kernel: Option<Band>,
    pub(crate) ladder: Vec<LadderRow>,
    /// The libc thresholds that most of the sample share.
    pub(crate) thresholds: Vec<(String, Size)>,
    pub(crate) duel: Duel,
    pub(crate) extras: Vec<Extra>,
}

/// For each distance, a level: see [`super::share_of_usual`].
#[derive(Serialize, Deserialize)]
pub(crate) struct Band {
    /// The 10th percentile of the machines.
    pub(crate) low: Vec<u8>,
    pub(crate) median: Vec<u8>,
    /// The 90th.
    pub(crate) high: Vec<u8>,
    pub(crate) windows: Vec<Window>,
}
