//! One CPU's pooled measurements, held against a named glibc.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use offsetbench_report::Size;
use offsetbench_report::cpu::{Platform, Signature};
use offsetbench_report::glibc::{Release, Way};
use offsetbench_report::trial::Function;
use uuid::Uuid;

use super::choice::{Choice, stretches, ways};
use super::ranking::{TimedSize, rank};
use super::sample::{SteppingSample, TimedMachine, by_network};
use crate::cohort::counts::Count;
use crate::cohort::grouping::grouped;
use crate::cohort::votes::Support;
use crate::derive::{Digest, JOBS};

/// A hypervisor can claim any cache, so a stepping shows only its commonest sizes of L3.
pub(crate) const MOST_CACHE_SIZES: usize = 3;
/// Each count of threads can give an old glibc another default, so they need a bound too.
const MOST_CHOICES: usize = 3;

/// The machines of one stepping, platform and size of L3. Crossovers follow the caches, so a part
/// with stacked cache is not pooled with its plain sibling.
pub(crate) struct PooledCpu {
    pub(crate) signature: Signature,
    pub(crate) platform: Platform,
    pub(crate) l3: Option<Size>,
    /// The stepping's verdict on `rep movsb`.
    pub(crate) rep_movsb_window: Count,
    /// Copies, then fills, as far as they were timed.
    pub(crate) jobs: Vec<PooledJob>,
}

pub(crate) struct PooledJob {
    pub(crate) job: Function,
    pub(crate) support: Support,
    pub(crate) sizes: Vec<TimedSize>,
    /// Whether `rep movsb` was left out of the ranking for its window.
    pub(crate) bars_rep_movsb: bool,
    /// The commonest first. Empty where glibc's defaults for this CPU are not known.
    pub(crate) choices: Vec<Choice>,
}

impl PooledCpu {
    /// The best supported first.
    pub(in crate::cohort) fn all_of(
        sample: &SteppingSample,
        digests: &HashMap<Uuid, Digest>,
        glibc: Release,
    ) -> Vec<Self> {
        let mut by_cache = BTreeMap::<Option<Size>, Vec<PooledJob>>::new();
        for job in JOBS {
            let timed = sample.timed(job, digests).into_iter();
            for (l3, machines) in grouped(timed.map(|machine| (machine.timings.l3, machine))) {
                by_cache.entry(l3).or_default().push(PooledJob::of(sample, job, &machines, glibc));
            }
        }
        let cpu = |(l3, jobs)| Self {
            signature: sample.signature,
            platform: sample.platform,
            l3,
            rep_movsb_window: sample.rep_movsb_window.clone(),
            jobs,
        };
        let mut cpus: Vec<_> = by_cache.into_iter().map(cpu).collect();
        cpus.sort_by_key(|cpu| Reverse(cpu.jobs[0].support));
        cpus.truncate(MOST_CACHE_SIZES);
        cpus
    }
}

impl PooledJob {
    fn of(
        sample: &SteppingSample,
        job: Function,
        machines: &[TimedMachine<'_>],
        glibc: Release,
    ) -> Self {
        let has_window = |count: &Count| job == Function::Memcpy && count.shows_a_window();
        let barred = has_window(&sample.rep_movsb_window).then_some(Way::Rep);
        // Only glibc's own non-temporal loop has that window. The one that is ranked has none.
        let loop_is_slow = glibc.interleaves_pages() && has_window(&sample.large_window);
        let with_window: Vec<_> =
            barred.into_iter().chain(loop_is_slow.then_some(Way::NonTemporal)).collect();

        let sizes = rank(machines, job, barred);
        let defaults = machines.iter().filter_map(|one| glibc.defaults(&one.timings.hardware));
        let mut choices = Vec::new();
        for (ways, erms) in grouped(defaults.map(|own| (ways(own, job), own.has_erms()))) {
            let stretches = stretches(&ways, &sizes, &with_window);
            let has_erms = erms.contains(&true);
            choices.push(Choice { machines: erms.len(), has_erms, ways, stretches });
        }
        choices.sort_by_key(|choice| Reverse(choice.machines));
        choices.truncate(MOST_CHOICES);
        let support = Support { networks: by_network(machines).count(), machines: machines.len() };
        Self { job, support, sizes, bars_rep_movsb: barred.is_some(), choices }
    }
}
