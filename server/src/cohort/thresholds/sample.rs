//! Chooses the machines whose timings are pooled for a page.

use std::collections::HashMap;
use std::sync::Arc;

use offsetbench_report::Topic;
use offsetbench_report::cpu::{Platform, Signature};
use offsetbench_report::trial::Function;
use uuid::Uuid;

use crate::cohort::counts::Count;
use crate::cohort::runs::{Index, Run, machines, networks, sampled};
use crate::derive::{Digest, JOBS, RunTimings};

/// For each stepping and platform. The same on every page, so that all pages agree.
pub(crate) const POOLED_NETWORKS: usize = 25;
pub(crate) const POOLED_MACHINES_A_NETWORK: usize = 4;

/// A stepping on one platform, before its timings are fetched.
pub(in crate::cohort) struct SteppingSample {
    pub(super) signature: Signature,
    pub(super) platform: Platform,
    /// The stepping's verdicts, which count all of its machines and not only these.
    pub(super) rep_movsb_window: Count,
    pub(super) large_window: Count,
    machines: Vec<SampledMachine>,
}

struct SampledMachine {
    network: i64,
    /// Its last run of each of [`JOBS`].
    runs: [Option<Uuid>; 2],
}

/// One machine's last timings of one job.
pub(super) struct TimedMachine<'a> {
    pub(super) network: i64,
    pub(super) timings: &'a RunTimings,
}

impl SteppingSample {
    /// One for each platform that has a machine.
    pub(in crate::cohort) fn of(index: &Index, signature: Signature) -> Vec<Self> {
        let mut samples = Vec::new();
        for counts in index.stepping_counts(signature).platforms {
            let runs = sampled(index.stepping_runs(signature, counts.platform));
            let timed = networks(runs).map(timed_machines).filter(|found| !found.is_empty());
            samples.push(Self {
                signature,
                platform: counts.platform,
                rep_movsb_window: counts.count(Topic::Cpu).clone(),
                large_window: counts.count(Topic::LargeCopy).clone(),
                machines: timed.take(POOLED_NETWORKS).flatten().collect(),
            });
        }
        samples
    }

    pub(in crate::cohort) fn runs(&self) -> impl Iterator<Item = Uuid> {
        self.machines.iter().flat_map(|machine| machine.runs).flatten()
    }

    /// The machines of one network stand together.
    pub(super) fn timed<'a>(
        &self,
        job: Function,
        digests: &'a HashMap<Uuid, Digest>,
    ) -> Vec<TimedMachine<'a>> {
        let timed = |machine: &SampledMachine| {
            let timings = &digests.get(&machine.runs[job as usize]?)?.timings;
            Some(TimedMachine { network: machine.network, timings })
        };
        self.machines.iter().filter_map(timed).collect()
    }
}

fn timed_machines(network: &[Arc<Run>]) -> Vec<SampledMachine> {
    let sampled = |machine: &[Arc<Run>]| {
        let last_run = |job: Function| machine.iter().rfind(|run| run.timed_jobs[job as usize]);
        SampledMachine {
            network: machine[0].network,
            runs: JOBS.map(|job| last_run(job).map(|run| run.id)),
        }
    };
    let timed = machines(network).map(sampled).filter(|machine| machine.runs != [None; 2]);
    timed.take(POOLED_MACHINES_A_NETWORK).collect()
}

/// The machines of each network, from machines in the order of [`SteppingSample::timed`].
pub(super) fn by_network<'a, 'b>(
    machines: &'a [TimedMachine<'b>],
) -> impl Iterator<Item = &'a [TimedMachine<'b>]> {
    machines.chunk_by(|one, next| one.network == next.network)
}
