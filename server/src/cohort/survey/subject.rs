//! What a page of cohorts is about.

use offsetbench_report::Topic;
use offsetbench_report::cpu::Signature;
use offsetbench_report::glibc::Release;
use offsetbench_report::trial::TrialId;
use uuid::Uuid;

use crate::cohort::runs::Split;
use crate::cohort::topics::is_about_libc;

#[derive(Clone, PartialEq)]
pub(crate) enum Subject {
    /// Each generation of Zen, and Intel.
    Overview,
    /// Every measured stepping.
    Matrix,
    /// Every measured libc build.
    Libc,
    Family {
        slug: String,
        by: Option<Split>,
    },
    Cpu {
        signature: Signature,
        by: Option<Split>,
    },
    Compare(Vec<Member>),
    /// glibc's thresholds, for every family or for the one with this slug.
    Thresholds {
        family: Option<String>,
        glibc: Release,
    },
    /// The mail about one family's slow large copies.
    Case {
        family: String,
    },
    Trial(TrialId),
}

/// One side of a comparison.
#[derive(Clone, PartialEq)]
pub(crate) enum Member {
    Family(String),
    Cpu(Signature),
    Run(Uuid),
}

impl Subject {
    /// The single runs that it shows.
    pub(crate) fn runs(&self) -> Vec<Uuid> {
        let Self::Compare(members) = self else { return Vec::new() };
        let id_of = |member: &Member| match member {
            Member::Run(id) => Some(*id),
            Member::Family(_) | Member::Cpu(_) => None,
        };
        members.iter().filter_map(id_of).collect()
    }

    /// The verdicts that it shows.
    pub(crate) fn topics(&self) -> Vec<Topic> {
        let is_shown = |topic: &Topic| *self != Self::Libc || is_about_libc(*topic);
        Topic::ALL.iter().copied().filter(is_shown).collect()
    }

    /// The release that its measurements are held against.
    pub(crate) fn glibc(&self) -> Release {
        match self {
            Self::Thresholds { glibc, .. } => *glibc,
            _ => Release::NEWEST,
        }
    }

    pub(crate) fn split(&self) -> Option<Split> {
        match self {
            Self::Family { by, .. } | Self::Cpu { by, .. } => *by,
            _ => None,
        }
    }
}
