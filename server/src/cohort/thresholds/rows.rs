//! glibc's thresholds by family and stepping.

use std::cmp::Reverse;

use std::sync::Arc;

use offsetbench_report::ThresholdKind;
use offsetbench_report::cpu::{Platform, Signature};

use super::count::{Disagreement, ThresholdCount, ThresholdPoll};
use super::voices::{counted, listen};
use crate::cohort::counts::Identity;
use crate::cohort::runs::{Index, PLATFORMS, Run, machines, networks, sampled};
use crate::cohort::survey::Subject;

/// A family or a stepping, on one platform.
pub(crate) struct ThresholdRow {
    pub(crate) identity: Identity,
    pub(crate) platform: Platform,
    pub(crate) machines: usize,
    pub(crate) networks: usize,
    /// In the order of [`ThresholdKind::ALL`].
    pub(crate) counts: Vec<ThresholdCount>,
    /// A family's.
    pub(crate) steppings: Vec<ThresholdRow>,
}

/// The largest disagreements with glibc come first, and among equals those with most networks.
pub(in crate::cohort) fn threshold_rows(index: &Index, subject: &Subject) -> Vec<ThresholdRow> {
    match subject {
        Subject::Thresholds(None) => {
            let slugs = index.ranked_families();
            let mut families: Vec<_> = slugs.iter().map(|slug| family(index, slug)).collect();
            families
                .sort_by_cached_key(|rows| Reverse(rows.iter().map(largest_disagreement).max()));
            families.into_iter().flatten().collect()
        }
        Subject::Thresholds(Some(slug)) | Subject::Family { slug, by: None } => family(index, slug),
        Subject::Cpu { signature, by: None } => {
            PLATFORMS.iter().filter_map(|&platform| stepping(index, *signature, platform)).collect()
        }
        _ => Vec::new(),
    }
}

fn family(index: &Index, slug: &str) -> Vec<ThresholdRow> {
    let mut own = index.ranked_steppings();
    own.retain(|&signature| index.family_of(signature) == slug);
    let on_platform = |platform| {
        let rows = own.iter().filter_map(|&signature| stepping(index, signature, platform));
        let mut steppings: Vec<_> = rows.collect();
        steppings.sort_by_cached_key(|row| Reverse(largest_disagreement(row)));
        let whole = row(index, Identity::Family(slug.into()), index.family_runs(slug, platform))?;
        Some(ThresholdRow { steppings, ..whole })
    };
    PLATFORMS.into_iter().filter_map(on_platform).collect()
}

fn stepping(index: &Index, signature: Signature, platform: Platform) -> Option<ThresholdRow> {
    row(index, Identity::Stepping(signature), index.stepping_runs(signature, platform))
}

fn row(index: &Index, identity: Identity, runs: &[Arc<Run>]) -> Option<ThresholdRow> {
    let runs = sampled(runs).iter().map(Arc::as_ref);
    let runs: Vec<_> = runs.filter(|run| counted(run).is_some()).collect();
    let mut polls = ThresholdKind::ALL.map(ThresholdPoll::new);
    let (mut machine_count, mut network_count, mut voices) = (0, 0, Vec::new());
    for network in networks(&runs) {
        network_count += 1;
        machine_count += machines(network).count();
        for poll in &mut polls {
            listen(&mut voices, index, network, poll.kind);
            poll.add(&mut voices);
        }
    }
    Some(ThresholdRow {
        identity,
        platform: runs.first()?.platform,
        machines: machine_count,
        networks: network_count,
        counts: polls.map(|poll| poll.count(index)).into(),
        steppings: Vec::new(),
    })
}

fn largest_disagreement(row: &ThresholdRow) -> Option<Disagreement> {
    row.counts.iter().map(ThresholdCount::disagreement).max()
}
