//! The thresholds to change on one CPU, each with what it does to that CPU's machines.

use std::collections::BTreeMap;

use offsetbench_report::Size;
use offsetbench_report::analysis::Job;
use offsetbench_report::glibc::{Release, Strategy, Way};

use super::benefit::{Benefit, SpeedChange, benefit_of, enters, one_page_benefit, shifts, worst};
use super::contest::Contest;
use super::pool::Pace;
use super::ranking::Ranking;
use super::sample::{TimedMachine, TimedNetworks};
use super::search::{Bounds, Setting, settings};
use super::timings::Ratios;
use crate::cohort::votes::{Claim, Support};

pub(crate) struct Proposal {
    pub(crate) setting: Setting,
    /// The values that it replaces, the commonest first.
    pub(crate) current: Vec<Size>,
    /// Whether it leads into the interleaved loop's window until that loop is patched.
    pub(crate) waits_for_one_page: bool,
    /// A size at which it gains the most, to try it on.
    pub(crate) best_size: Option<Size>,
    pub(crate) impact: Impact,
}

/// What a change does.
pub(crate) struct Impact {
    /// Each machine by its own figures. Those for which nothing changes are not counted.
    pub(crate) claim: Claim<Benefit>,
    /// By the pooled figures, under every condition that was timed.
    pub(crate) largest_loss: Option<Setback>,
}

pub(crate) struct Setback {
    /// How many times slower.
    pub(crate) factor: f32,
    pub(crate) contest: Contest,
    pub(crate) support: Support,
}

/// One CPU's machines and their pooled figures.
pub(super) struct Proposer<'a> {
    pub(super) networks: &'a TimedNetworks,
    pub(super) contests: &'a BTreeMap<Contest, Claim<Pace>>,
    pub(super) ratios: &'a Ratios,
    pub(super) glibc: Release,
}

impl Impact {
    pub(crate) fn is_a_confirmed_gain(&self) -> bool {
        self.claim.is_settled()
            && self.claim.leader().is_some_and(|one| one.value == Benefit::Gains)
    }
}

impl Proposer<'_> {
    /// Each proposal is meant on top of those before it.
    pub(super) fn propose(
        &self,
        rankings: &[Ranking],
        defaults: &[(Strategy, Support)],
        bounds: Bounds,
        needs_one_page: bool,
    ) -> Vec<Proposal> {
        let mut proposals: Vec<Proposal> = Vec::new();
        // Machines whose firmware hides ERMS start from other defaults, and may need other changes.
        for &(strategy, _) in defaults {
            for ranking in rankings {
                for setting in settings(ranking, bounds, after(&proposals, strategy)) {
                    if proposals.iter().all(|earlier| earlier.setting.kind != setting.kind) {
                        let proposal = self.weigh(setting, &proposals, defaults, needs_one_page);
                        proposals.extend(proposal);
                    }
                }
            }
        }
        proposals
    }

    pub(super) fn defaults_of(&self, machine: &TimedMachine) -> Option<Strategy> {
        self.glibc.defaults(&machine.timings.hardware)
    }

    pub(super) fn impact(&self, claim: Claim<Benefit>, pooled: &[SpeedChange]) -> Impact {
        let setback = |SpeedChange { contest, factor }| Setback {
            factor: 1.0 / factor,
            contest,
            support: self.contests[&contest].counted,
        };
        Impact {
            claim,
            largest_loss: worst(pooled).filter(|shift| shift.factor < 1.0).map(setback),
        }
    }

    fn weigh(
        &self,
        setting: Setting,
        earlier: &[Proposal],
        defaults: &[(Strategy, Support)],
        needs_one_page: bool,
    ) -> Option<Proposal> {
        let (mut current, mut pooled, mut streams_more) = (Vec::new(), Vec::new(), false);
        for &(strategy, _) in defaults {
            let before = after(earlier, strategy);
            let changed = setting.applied_to(before);
            let own = shifts(self.ratios, setting.job(), before, changed);
            let value = strategy.threshold(setting.kind);
            let is_moved = !own.is_empty() || leaves_rep_movsb(before, changed);
            current.extend(value.filter(|value| is_moved && !current.contains(value)));
            streams_more |= enters(self.ratios, Way::NonTemporal, before, changed);
            pooled.extend(own);
        }
        let say = |machine: &TimedMachine| {
            let before = after(earlier, self.defaults_of(machine)?);
            self.benefit(machine, setting, before, needs_one_page)
        };
        let best = pooled.iter().max_by(|one, other| one.factor.total_cmp(&other.factor));
        Some(Proposal {
            setting,
            current,
            waits_for_one_page: needs_one_page && streams_more,
            best_size: best.map(|shift| Size(shift.contest.size.0 + 1)),
            impact: self.impact(self.networks.tally(say).claim()?, &pooled),
        })
    }

    /// A machine's own windows outweigh its crossovers, also where its CPU as a whole has none.
    fn benefit(
        &self,
        machine: &TimedMachine,
        setting: Setting,
        before: Strategy,
        is_loop_patched: bool,
    ) -> Option<(Benefit, Option<f32>)> {
        let (ratios, changed) = (&machine.timings.ratios, setting.applied_to(before));
        if setting.job() == Job::Copy {
            if let Some(slowdown) = machine.rep_movsb_slowdown {
                if leaves_rep_movsb(before, changed) {
                    return Some((Benefit::Gains, Some(slowdown)));
                }
                if enters(ratios, Way::Rep, before, changed) {
                    return Some((Benefit::Loses, Some(slowdown)));
                }
            }
            if self.glibc.interleaves_pages()
                && !is_loop_patched
                && enters(ratios, Way::NonTemporal, before, changed)
                && let Some((Benefit::Gains, slowdown)) = one_page_benefit(machine, Some(before))
            {
                return Some((Benefit::Loses, slowdown));
            }
        }
        benefit_of(ratios, setting.job(), before, changed)
    }
}

fn after(proposals: &[Proposal], strategy: Strategy) -> Strategy {
    proposals.iter().fold(strategy, |strategy, proposal| proposal.setting.applied_to(strategy))
}

fn leaves_rep_movsb(before: Strategy, after: Strategy) -> bool {
    before.rep_movsb_sizes().is_some() && after.rep_movsb_sizes().is_none()
}
