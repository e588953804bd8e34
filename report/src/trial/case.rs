//! What a trial can time. Sizes and distances come from fixed lists, so that the results of
//! different machines can be pooled. A list may grow, but an entry must never leave it.

use serde::{Deserialize, Serialize};

use crate::units::{Distance, Rate, Size, SizeRange};

pub const SIZES: [Size; 18] = [
    Size(64),
    Size(256),
    Size::kib(1),
    Size::kib(4),
    Size::kib(8),
    Size::kib(16),
    Size::kib(32),
    Size::kib(64),
    Size::kib(128),
    Size::kib(256),
    Size::kib(512),
    Size::mib(1),
    Size::mib(2),
    Size::mib(4),
    Size::mib(8),
    Size::mib(16),
    Size::mib(32),
    Size::mib(64),
];

/// 8 lies in the window of `rep movsb` on Zen 2, 3 and 4, and 16 is where `malloc` puts a large
/// block. glibc's non-temporal loop interleaves four pages at those two, and two pages at 320.
/// 0 and 2064 lie outside every known window.
const COPY_DISTANCES: [Distance; 5] = [
    Distance::ZERO,
    Distance::wrapping(8),
    Distance::wrapping(16),
    Distance::wrapping(320),
    Distance::wrapping(2064),
];
const FILL_DISTANCES: [Distance; 2] = [Distance::ZERO, Distance::wrapping(16)];

/// The function of the C library that both sides stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = TrialFunction))]
pub enum Function {
    Memcpy,
    Memset,
}

impl Function {
    pub const ALL: [Self; 2] = [Self::Memcpy, Self::Memset];

    pub fn name(self) -> &'static str {
        match self {
            Self::Memcpy => "memcpy",
            Self::Memset => "memset",
        }
    }

    /// The source always starts a page. `memset` has none, so its distance is the destination's
    /// offset in its page.
    pub fn distances(self) -> &'static [Distance] {
        match self {
            Self::Memcpy => &COPY_DISTANCES,
            Self::Memset => &FILL_DISTANCES,
        }
    }

    /// Every case whose size lies in `sizes`, in ascending order.
    pub fn cases(self, sizes: SizeRange) -> Vec<Case> {
        let mut cases = Vec::new();
        for size in SIZES.into_iter().filter(|&size| sizes.contains(size)) {
            for &distance in self.distances() {
                cases.extend(Use::ALL.map(|usage| Case { size, distance, usage }));
            }
        }
        cases
    }
}

/// How a program uses the destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = TrialUse))]
pub enum Use {
    /// It writes the same buffer again and again.
    Repeat,
    /// It reads the destination after each call.
    ThenRead,
    /// It writes pages that were never touched, so the time includes their faults.
    Fresh,
}

impl Use {
    pub const ALL: [Self; 3] = [Self::Repeat, Self::ThenRead, Self::Fresh];

    /// Its name in JSON and CSV.
    pub fn key(self) -> &'static str {
        match self {
            Self::Repeat => "repeat",
            Self::ThenRead => "then_read",
            Self::Fresh => "fresh",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = TrialCase))]
pub struct Case {
    pub size: Size,
    pub distance: Distance,
    #[serde(rename = "use")]
    pub usage: Use,
}

/// What was measured for one case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = TrialTimings))]
pub struct Timings {
    pub case: Case,
    /// How many calls one turn makes.
    pub calls: u32,
    /// For each round, the nanoseconds of a turn of OLD and of the turn of NEW beside it. Where a
    /// round had several such pairs, this is the pair with the median ratio.
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<Vec<u64>>))]
    pub rounds: Vec<[u64; 2]>,
}

impl Timings {
    /// OLD's rate in each round, and NEW's.
    pub fn rates(&self) -> [Vec<Rate>; 2] {
        let bytes = self.case.size.0 as f64 * f64::from(self.calls);
        let rate = |nanoseconds: u64| Rate::rounded(bytes * 1e3 / nanoseconds as f64);
        [0, 1].map(|side| self.rounds.iter().map(|pair| rate(pair[side])).collect())
    }
}
