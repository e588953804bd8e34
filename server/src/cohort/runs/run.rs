//! A run as the index keeps it.

use std::ops::Deref;
use std::sync::Arc;

use jiff::civil::Date;
use offsetbench_report::cpu::{Platform, Signature};
use offsetbench_report::trial::TrialId;
use offsetbench_report::{Status, Topic, Verdict};
use uuid::Uuid;

use super::extent::ExtentText;
use super::labels::{Label, Labels};
use super::split::Split;
use super::trial::RunTrial;
use crate::cohort::topics::{PerTopic, is_about_libc};
use crate::cohort::votes::Vote;
use crate::derive::{LargeCopyRates, TimedJobs};

#[derive(Clone)]
pub(crate) struct Run {
    pub(crate) id: Uuid,
    /// Its place in the order of uploads.
    pub(crate) seq: i64,
    pub(crate) machine: i64,
    pub(crate) network: i64,
    pub(crate) measured_on: Date,
    pub(in crate::cohort) uploaded_on: Date,
    pub(crate) signature: Signature,
    pub(crate) platform: Platform,
    pub(crate) counts: bool,
    /// Whether a hypervisor invented its signature.
    pub(super) masked: bool,
    pub(crate) libc_altered: bool,
    /// Whether its libc would use `rep movsb` on this CPU, if it does anywhere.
    pub(in crate::cohort) invites_movsb: bool,
    /// Whether this CPU is slow in a loop that interleaves pages, whichever loop its libc has.
    pub(in crate::cohort) has_large_window: bool,
    /// Whether it climbed the whole ladder of sizes, as a quick run does not.
    pub(crate) has_sizes: bool,
    pub(in crate::cohort) family: Label,
    /// As shared pages show them.
    pub(super) texts: Texts,
    /// As they were reported, where one of them needs other networks to vouch for it.
    pub(super) unfamiliar: Option<Box<Texts>>,
    pub(super) verdicts: PerTopic<RunVerdict>,
    pub(in crate::cohort) timed_jobs: TimedJobs,
    pub(in crate::cohort) large_copy: Option<Arc<LargeCopyRates>>,
    pub(in crate::cohort) trial: Option<Arc<RunTrial>>,
}

/// The facts of a run that are text.
#[derive(Clone, Copy)]
pub(super) struct Texts {
    pub(super) brand: Label,
    pub(super) distro: Label,
    /// In the order of [`Split::ALL`].
    pub(super) facets: [Label; Split::ALL.len()],
}

#[derive(Clone, Copy)]
pub(crate) struct RunVerdict {
    pub(crate) outcome: RunOutcome,
    pub(crate) slowdown: Option<f32>,
    /// The windows, or libc's sizes, with the end that is not exact.
    pub(in crate::cohort) extent: Option<(ExtentText, Option<f32>)>,
    /// Their distances, and the slowdown of the worst.
    pub(in crate::cohort) shoulders: Option<(ExtentText, Option<f32>)>,
}

/// What one run found for one verdict, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RunOutcome {
    Affected,
    Mild,
    Clean,
    Inconclusive,
    NotMeasured,
}

impl Vote for RunOutcome {
    fn takes_sides(&self) -> bool {
        *self != Self::Mild
    }
}

impl RunOutcome {
    pub(crate) fn of(verdict: &Verdict) -> Self {
        match verdict.status {
            Status::Affected => Self::Affected,
            Status::NotAffected => Self::Clean,
            Status::Inconclusive if verdict.is_mild() => Self::Mild,
            Status::Inconclusive => Self::Inconclusive,
            Status::NotMeasured => Self::NotMeasured,
        }
    }

    /// Whether a machine can count by it.
    pub(crate) fn is_finding(self) -> bool {
        self <= Self::Clean
    }

    pub(crate) fn is_slow(self) -> bool {
        self < Self::Clean
    }
}

impl RunVerdict {
    pub(super) fn of(verdict: &Verdict, labels: &mut Labels) -> Self {
        let outcome = RunOutcome::of(verdict);
        Self {
            outcome,
            slowdown: verdict.slowdown.filter(|_| outcome.is_slow()).map(|figure| figure as f32),
            extent: ExtentText::of(verdict, labels).filter(|_| outcome.is_slow()),
            shoulders: ExtentText::of_shoulders(verdict, labels),
        }
    }
}

impl Texts {
    pub(super) fn all(self) -> impl Iterator<Item = Label> {
        [self.brand, self.distro].into_iter().chain(self.facets)
    }

    pub(super) fn map(self, change: impl Fn(Label) -> Label) -> Self {
        Self {
            brand: change(self.brand),
            distro: change(self.distro),
            facets: self.facets.map(change),
        }
    }
}

impl Run {
    pub(crate) fn brand(&self) -> Label {
        self.texts.brand
    }

    pub(crate) fn facet(&self, split: Split) -> Label {
        self.texts.facets[split as usize]
    }

    /// The group that it falls in, if any: a run under tunables does not speak for its libc build.
    pub(super) fn group(&self, split: Split) -> Option<Label> {
        (split != Split::Libc || !self.libc_altered).then(|| self.facet(split))
    }

    pub(crate) fn verdict(&self, topic: Topic) -> &RunVerdict {
        self.verdicts.get(topic)
    }

    pub(crate) fn is_of_trial(&self, id: TrialId) -> bool {
        self.trial.as_ref().is_some_and(|trial| trial.id == id)
    }

    /// What it contributes to a count.
    pub(crate) fn outcome(&self, topic: Topic) -> RunOutcome {
        if self.libc_altered && is_about_libc(topic) {
            RunOutcome::NotMeasured
        } else {
            self.verdict(topic).outcome
        }
    }

    /// A machine that could not have shown a fault does not clear its libc build.
    pub(in crate::cohort) fn tests_its_build(&self, topic: Topic) -> bool {
        let is_slow = self.outcome(topic).is_slow();
        match topic {
            Topic::Libc => {
                is_slow || (self.outcome(Topic::Cpu) == RunOutcome::Affected && self.invites_movsb)
            }
            Topic::LargeCopy => is_slow || self.has_large_window,
            Topic::Cpu | Topic::Kernel => false,
        }
    }

    /// Whether its CPU has the window, and only its libc keeps out of it.
    pub(super) fn is_spared_by_libc(&self, topic: Topic) -> bool {
        let has_window = match topic {
            Topic::Libc => self.outcome(Topic::Cpu).is_slow(),
            Topic::LargeCopy => self.has_large_window,
            Topic::Cpu | Topic::Kernel => false,
        };
        has_window && !self.outcome(topic).is_slow()
    }

    /// Sorts runs by network, then machine, then age. Counting relies on this order.
    pub(super) fn order(&self) -> (i64, i64, Date, i64) {
        // A wrong clock must not make a run the last for ever.
        let day = self.measured_on.min(self.uploaded_on);
        (self.network, self.machine, day, self.seq)
    }
}

/// The runs of each network, from runs in their order.
pub(crate) fn networks<R: Deref<Target = Run>>(runs: &[R]) -> impl Iterator<Item = &[R]> {
    runs.chunk_by(|one, next| one.network == next.network)
}

/// The runs of each machine, oldest first, from runs in their order.
pub(crate) fn machines<R: Deref<Target = Run>>(runs: &[R]) -> impl Iterator<Item = &[R]> {
    runs.chunk_by(|one, next| one.machine == next.machine)
}

/// The run by which a machine counts.
pub(super) fn deciding_run<R: Deref<Target = Run>>(machine: &[R], topic: Topic) -> Option<&Run> {
    machine.iter().map(Deref::deref).rfind(|run| run.outcome(topic).is_finding())
}
