//! What changed from one release to the next.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::facts::LibcFacts;

/// A release of glibc 2, as its stable branch has it. So 2.39 has the fix for `rep movsb`, which
/// came after its first tarball.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Release {
    minor: u16,
}

impl Release {
    pub const NEWEST: Self = Self::new(44);
    /// Those whose [`defaults`](Self::defaults) are known, the oldest first.
    pub const NAMED: &[Self] =
        &[Self::new(28), Self::new(36), Self::new(39), Self::new(40), Self::new(41), Self::NEWEST];

    pub const fn new(minor: u16) -> Self {
        Self { minor }
    }

    /// From a version such as `2.36` or `2.44.9000`.
    pub fn parse(version: &str) -> Option<Self> {
        let minor = version.strip_prefix("2.")?.split(['.', '-']).next()?;
        minor.parse().ok().map(Self::new)
    }

    /// `None` for another libc.
    pub fn of(libc: &LibcFacts) -> Option<Self> {
        Self::parse(libc.version.as_deref().filter(|_| libc.kind.as_deref() == Some("glibc"))?)
    }

    /// Whether its non-temporal loop takes two or four pages in turn.
    pub fn interleaves_pages(self) -> bool {
        self.minor >= 33
    }

    /// Whether its loader also takes tunables from `/etc/tunables.conf`.
    pub fn reads_tunables_conf(self) -> bool {
        self.minor >= 44
    }

    pub(crate) fn has_tunables(self) -> bool {
        self.minor >= 26
    }

    pub(super) fn has_rep_tunables(self) -> bool {
        self.minor >= 32
    }

    /// Earlier builds may keep only the lower half of `x86_rep_movsb_threshold`.
    pub(crate) fn keeps_64_bits(self) -> bool {
        self.minor >= 41
    }

    /// Whether `memset` takes the non-temporal threshold of `memcpy`, having none of its own.
    pub(super) fn shares_non_temporal_threshold(self) -> bool {
        matches!(self.minor, 37 | 38)
    }

    /// Whether `memset` can reach non-temporal stores on a CPU without ERMS.
    pub(super) fn streams_fills_without_erms(self) -> bool {
        self.minor >= 41
    }

    /// Whether the share of L3 that makes the non-temporal threshold depends on Intel's model.
    pub(super) fn divides_by_model(self) -> bool {
        self.minor >= 38
    }

    /// Whether it has the changes of 2024 for Zen: no `rep` instructions on AMD, the L3 of one
    /// complex in place of the whole chip's, and a non-temporal threshold for `memset`.
    pub(super) fn is_tuned_for_zen(self) -> bool {
        self.minor >= 39
    }

    /// Before this, AMD's `rep_stosb_threshold` of "never" also shut out non-temporal stores.
    pub(super) fn streams_fills_on_amd(self) -> bool {
        self.minor >= 44
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("2.{}", self.minor))
    }
}

impl From<Release> for String {
    fn from(release: Release) -> Self {
        release.to_string()
    }
}

impl TryFrom<String> for Release {
    type Error = &'static str;

    fn try_from(version: String) -> Result<Self, Self::Error> {
        Self::parse(&version).ok_or("expected a release of glibc, such as 2.39")
    }
}
