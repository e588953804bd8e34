//! One CPU's pooled measurements, held against a named glibc.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use offsetbench_report::analysis::Job;
use offsetbench_report::cpu::{Platform, Signature};
use offsetbench_report::glibc::{Release, Strategy, Way};
use offsetbench_report::{Size, SizeRange, ThresholdKind};
use uuid::Uuid;

use super::benefit::{Benefit, one_page_benefit, one_page_shifts};
use super::contest::Contest;
use super::pool::{Pace, cautious_ratios, pool};
use super::proposal::{Impact, Proposal, Proposer};
use super::ranking::Ranking;
use super::sample::{SteppingSample, TimedMachine, TimedNetworks};
use super::search::{Bounds, job_of};
use super::timings::Ratios;
use crate::cohort::grouping::grouped;
use crate::cohort::runs::RunOutcome;
use crate::cohort::votes::{Change, Claim, Support, Vote};
use crate::derive::Digest;

const MOST_CACHE_SIZES: usize = 3;

/// The machines of one stepping, platform and size of L3. Crossovers follow the caches, so a part
/// with stacked cache is not pooled with its plain sibling.
pub(crate) struct PooledCpu {
    pub(crate) signature: Signature,
    pub(crate) platform: Platform,
    pub(crate) l3: Option<Size>,
    pub(crate) support: Support,
    /// Whether more machines have timings than were pooled.
    pub(crate) is_sample: bool,
    /// Whether its stepping has [`MOST_CACHE_SIZES`] better supported sizes of L3.
    pub(crate) is_rare: bool,
    pub(crate) contests: BTreeMap<Contest, Claim<Pace>>,
    pub(crate) rep_movsb_window: Option<Claim<RunOutcome>>,
    pub(crate) large_window: Option<Claim<RunOutcome>>,
    /// Whether `rep movsb` is worth using outside any window.
    pub(crate) rep_movsb_worth: Option<Claim<Worth>>,
    pub(crate) rep_movsb_ruling: Ruling,
    /// What a non-temporal loop of one page would do, in place of the interleaved one.
    pub(crate) one_page: Option<Impact>,
    /// Whether the named glibc has that loop, and it is slow here.
    pub(crate) needs_one_page: bool,
    /// For copies, then for fills.
    pub(crate) rankings: [Ranking; 2],
    /// What the named glibc chooses on these machines, the commonest first.
    pub(crate) defaults: Vec<(Strategy, Support)>,
    values: BTreeMap<ThresholdKind, Vec<(Size, Support)>>,
    pub(crate) proposals: Vec<Proposal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Worth {
    NeverFaster,
    Faster,
}

impl Vote for Worth {}

/// Should glibc use `rep movsb` here?
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ruling {
    /// No. Harm is shown by one machine, where a gain takes a confirmed claim.
    HasWindow,
    /// No.
    NeverFaster,
    Yes,
    TooLittleEvidence,
}

impl PooledCpu {
    /// The best supported first.
    pub(in crate::cohort) fn all_of(
        sample: &SteppingSample,
        digests: &HashMap<Uuid, Digest>,
        glibc: Release,
    ) -> Vec<Self> {
        let mut by_cache = BTreeMap::<Option<Size>, TimedNetworks>::new();
        for network in sample.timed(digests).0 {
            let keyed = network.into_iter().map(|machine| (machine.timings.l3, machine));
            for (l3, machines) in grouped(keyed) {
                by_cache.entry(l3).or_default().0.push(machines);
            }
        }
        let cpu = |(l3, networks)| Self::of(sample, l3, &networks, glibc);
        let mut cpus: Vec<_> = by_cache.into_iter().map(cpu).collect();
        cpus.sort_by_key(|cpu| Reverse(cpu.support));
        cpus.iter_mut().skip(MOST_CACHE_SIZES).for_each(|cpu| cpu.is_rare = true);
        cpus
    }

    pub(crate) fn proposal(&self, kind: ThresholdKind) -> Option<&Proposal> {
        self.proposals.iter().find(|proposal| proposal.setting.kind == kind)
    }

    /// Whether the named glibc makes some copies in a way that has a window here.
    pub(crate) fn is_in_a_window(&self) -> bool {
        let uses_rep_movsb = self.defaults.iter().any(|(own, _)| own.rep_movsb_sizes().is_some());
        self.needs_one_page || (uses_rep_movsb && self.rep_movsb_ruling == Ruling::HasWindow)
    }

    pub(crate) fn has_change(&self) -> bool {
        self.needs_one_page || !self.proposals.is_empty()
    }

    /// Of the function that a threshold belongs to.
    pub(crate) fn ranking(&self, kind: ThresholdKind) -> &Ranking {
        let [copies, fills] = &self.rankings;
        if job_of(kind) == Job::Copy { copies } else { fills }
    }

    /// The values that the named glibc gives a threshold here, and on which machines.
    pub(crate) fn values_of(&self, kind: ThresholdKind) -> &[(Size, Support)] {
        &self.values[&kind]
    }

    /// From the last size at which a threshold's challenger loses to the vector loop, to the first
    /// at which it wins, or else to the end of the tie.
    pub(crate) fn crossover(&self, kind: ThresholdKind) -> Option<SizeRange> {
        let way = match kind {
            ThresholdKind::RepMovsb | ThresholdKind::RepStosb => Way::Rep,
            ThresholdKind::NonTemporal | ThresholdKind::MemsetNonTemporal => Way::NonTemporal,
            ThresholdKind::RepMovsbStop => return None,
        };
        self.ranking(kind).crossover(way)
    }

    fn of(
        sample: &SteppingSample,
        l3: Option<Size>,
        networks: &TimedNetworks,
        glibc: Release,
    ) -> Self {
        let contests = pool(networks);
        let ratios = cautious_ratios(&contests);
        let proposer = Proposer { networks, contests: &contests, ratios: &ratios, glibc };

        let rep_movsb_worth = networks.tally(|machine| worth(&machine.timings.ratios)).claim();
        let ruling = ruling(sample.rep_movsb_window.as_ref(), rep_movsb_worth.as_ref());
        let one_page = one_page(&proposer);
        let gains_by_one_page = one_page.as_ref().is_some_and(|impact| {
            let has_gain = impact.claim.shares.iter().any(|share| share.value == Benefit::Gains);
            impact.claim.leader().map_or(has_gain, |leader| leader.value == Benefit::Gains)
        });
        let needs_one_page = glibc.interleaves_pages()
            && (gains_by_one_page || sample.large_window.as_ref().is_some_and(shows_a_window));
        let bounds = Bounds {
            must_leave_rep_movsb: ruling == Ruling::HasWindow,
            may_add_rep_movsb: ruling == Ruling::Yes,
            may_add_non_temporal_copies: one_page.is_some() || !glibc.interleaves_pages(),
        };
        let rankings = [
            Ranking::of(&ratios, Job::Copy, bounds.must_leave_rep_movsb.then_some(Way::Rep)),
            Ranking::of(&ratios, Job::Fill, None),
        ];
        let defaults = distinct(networks, |machine| proposer.defaults_of(machine));
        let values =
            |kind| distinct(networks, |machine| proposer.defaults_of(machine)?.threshold(kind));
        let proposals = proposer.propose(&rankings, &defaults, bounds, needs_one_page);
        Self {
            signature: sample.signature,
            platform: sample.platform,
            l3,
            support: support_of(networks, |_| true),
            rep_movsb_window: sample.rep_movsb_window.clone(),
            large_window: sample.large_window.clone(),
            is_sample: sample.is_partial,
            is_rare: false,
            values: ThresholdKind::ALL.map(|kind| (kind, values(kind))).into(),
            rep_movsb_worth,
            rep_movsb_ruling: ruling,
            one_page,
            needs_one_page,
            rankings,
            defaults,
            proposals,
            contests,
        }
    }
}

fn worth(ratios: &Ratios) -> Option<(Worth, Option<f32>)> {
    let ranking = Ranking::of(ratios, Job::Copy, None);
    let speed = |at: usize| ratios.sure_speed(Job::Copy, Way::Rep, ranking.ranks[at].size);
    let mut timed = (0..ranking.ranks.len()).filter(|&at| speed(at).is_some()).peekable();
    timed.peek()?;
    let wins = timed.filter(|&at| ranking.ranks[at].fastest == [Way::Rep]);
    Some(match wins.filter_map(speed).reduce(f32::max) {
        Some(gain) => (Worth::Faster, Some(gain)),
        None => (Worth::NeverFaster, None),
    })
}

fn ruling(window: Option<&Claim<RunOutcome>>, worth: Option<&Claim<Worth>>) -> Ruling {
    if window.is_some_and(shows_a_window) {
        return Ruling::HasWindow;
    }
    let is_clean = window.is_some_and(Claim::is_settled);
    match worth.filter(|claim| claim.is_settled()).and_then(Claim::leader) {
        Some(leader) if leader.value == Worth::NeverFaster => Ruling::NeverFaster,
        Some(_) if is_clean => Ruling::Yes,
        _ => Ruling::TooLittleEvidence,
    }
}

/// A mild window counts, and so does one that only some microcode has: glibc does not look at that.
fn shows_a_window(claim: &Claim<RunOutcome>) -> bool {
    claim.leader().is_none_or(|leader| leader.value.is_slow())
}

fn one_page(proposer: &Proposer<'_>) -> Option<Impact> {
    let say = |machine: &TimedMachine| one_page_benefit(machine, proposer.defaults_of(machine));
    let claim = proposer.networks.tally(say).claim()?;
    let any = proposer.networks.machines().next()?;
    let pooled = one_page_shifts(proposer.ratios, &any.timings.hardware, proposer.defaults_of(any));
    Some(proposer.impact(claim, &pooled))
}

/// Each value that some machine has, the commonest first.
fn distinct<T: Copy + PartialEq>(
    networks: &TimedNetworks,
    of: impl Fn(&TimedMachine) -> Option<T>,
) -> Vec<(T, Support)> {
    let mut values: Vec<(T, Support)> = Vec::new();
    for value in networks.machines().filter_map(&of) {
        if values.iter().all(|(known, _)| *known != value) {
            values.push((value, support_of(networks, |machine| of(machine) == Some(value))));
        }
    }
    values.sort_by_key(|&(_, support)| Reverse(support));
    values
}

fn support_of(networks: &TimedNetworks, is_counted: impl Fn(&TimedMachine) -> bool) -> Support {
    let mut support = Support::default();
    for network in &networks.0 {
        support.count(Change::Add, network.iter().filter(|machine| is_counted(machine)).count());
    }
    support
}
