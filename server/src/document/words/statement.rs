//! One verdict of one cohort in words. Pages, mail, charts and the feed all take theirs from here.

use offsetbench_report::Topic;

use super::dependence;
use super::extents::Extent;
use super::headline::{Headline, confidence};
use super::phrases::counted;
use super::span::Span;
use crate::cohort::{Count, Identity, Standing, Support};

/// Uploads choose their steppings, microcodes and builds, so a cell needs a bound on these.
const MOST_DEPENDENCES: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct Statement<'a> {
    pub(crate) count: &'a Count,
    pub(crate) topic: Topic,
    pub(crate) cohort: &'a Identity,
}

/// A sentence on machines that differ, or that do not count.
pub(crate) struct Remark {
    pub(crate) sentence: String,
    /// To the page that shows the difference.
    pub(crate) link: Option<Span>,
}

impl<'a> Statement<'a> {
    pub(crate) fn of_count(count: &'a Count, topic: Topic, cohort: &'a Identity) -> Self {
        Self { count, topic, cohort }
    }

    pub(crate) fn headline(&self) -> Headline {
        let leader = self.count.claim.as_ref().and_then(|claim| claim.leader());
        let slowdown =
            leader.filter(|_| self.count.decisive().is_none()).and_then(|own| own.figure);
        Headline { standing: self.count.standing(), slowdown }
    }

    /// Whether the way to copy that it judges is safe to use, such as "no, 24x slower".
    pub(crate) fn safety(&self) -> String {
        let Headline { standing, slowdown } = self.headline();
        match (standing, slowdown) {
            (Standing::Clean, _) => "yes".into(),
            (Standing::Affected | Standing::Mild, Some(slowdown)) => {
                format!("no, {slowdown} slower")
            }
            (Standing::Affected | Standing::Mild, None) => "no".into(),
            (Standing::DependsOn(_) | Standing::Mixed, _) => "not on every machine".into(),
            (Standing::Inconclusive | Standing::NotMeasured, _) => standing.to_string(),
        }
    }

    /// Such as "12 machines", "11 of 12 machines" or "3 machines against 2".
    pub(crate) fn machines(&self) -> String {
        let Some(claim) = &self.count.claim else {
            return counted(self.count.inconclusive, "machine");
        };
        let all = counted(claim.counted.machines, "machine");
        match (self.count.standing(), claim.leader(), claim.dissent()) {
            (Standing::DependsOn(_), ..) | (_, _, []) => all,
            (_, Some(leader), _) => format!("{} of {all}", leader.support.machines),
            (_, None, [first, others @ ..]) => {
                let others: usize = others.iter().map(|share| share.support.machines).sum();
                format!("{} against {others}", counted(first.support.machines, "machine"))
            }
        }
    }

    /// What stands beneath the headline, such as "1 machine, unconfirmed". It names every caveat
    /// that the row's details explain.
    pub(crate) fn evidence(&self) -> String {
        let count = self.count;
        let Some(claim) = &count.claim else {
            return match count.standing() {
                Standing::Inconclusive => self.machines(),
                _ if count.unable > 0 => "these CPUs cannot show it".into(),
                _ => String::new(),
            };
        };
        let mut parts = Vec::from_iter(count.decisive().map(dependence::slowdowns));
        parts.push(self.machines());
        parts.extend((!count.is_confirmed()).then(|| confidence(false).into()));
        if count.decisive().is_none() && claim.dissent().is_empty() {
            if !count.dependences.is_empty() {
                parts.push("some differ".into());
            } else if count.extents.len() > 1 || count.shoulders.len() > 1 {
                parts.push(
                    if self.topic == Topic::Libc { "sizes vary" } else { "windows vary" }.into(),
                );
            }
        }
        parts.join(", ")
    }

    /// The headline with its evidence, for a place that has no second line.
    pub(crate) fn in_brief(&self) -> String {
        match self.evidence().as_str() {
            "" => self.headline().to_string(),
            evidence => format!("{} ({evidence})", self.headline()),
        }
    }

    /// Those who bear the headline out, or all who count where no one value leads.
    pub(crate) fn support(&self) -> Support {
        let Some(claim) = &self.count.claim else { return Support::default() };
        let leader = claim.leader().filter(|_| self.count.decisive().is_none());
        leader.map_or(claim.counted, |leader| leader.support)
    }

    /// Such as "2 of 3 machines on 2 networks, unconfirmed".
    pub(crate) fn backing(&self) -> Option<String> {
        let (all, support) = (self.count.claim.as_ref()?.counted, self.support());
        let machines = if support == all {
            all.to_string()
        } else {
            format!("{} on {}", self.machines(), counted(support.networks, "network"))
        };
        Some(format!("{machines}, {}", confidence(self.count.is_confirmed())))
    }

    /// Such as "affected, 24x (3 machines on 3 networks, confirmed)".
    pub(crate) fn sentence(&self) -> String {
        let backing = self.backing().map(|backing| format!(" ({backing})"));
        format!("{}{}", self.headline(), backing.unwrap_or_default())
    }

    pub(crate) fn extents(&self) -> Vec<Extent> {
        Extent::all_of(self.count, self.topic, self.cohort)
    }

    pub(crate) fn remarks(&self) -> Vec<Remark> {
        let count = self.count;
        let mut sentences = Vec::new();
        if let Some(claim) = &count.claim {
            let (lead, leader) = match count.standing() {
                Standing::DependsOn(_) => ("By each machine's last run", claim.leader()),
                Standing::Mixed => ("They disagree", None),
                _ => ("Others", None),
            };
            let shares = leader.into_iter().chain(claim.dissent());
            let each: Vec<_> = shares.map(|share| dependence::supported(share, "")).collect();
            sentences.extend((!each.is_empty()).then(|| format!("{lead}: {}.", each.join("; "))));
        }
        if count.inconclusive > 0 {
            let machines = counted(count.inconclusive, "machine");
            sentences.push(format!("The latest run was inconclusive on {machines}."));
        }
        if count.unable > 0 {
            let machines = counted(count.unable, "machine");
            sentences.push(format!(
                "Not counted: {machines} whose CPU has no such window, or keeps libc out of it."
            ));
        }
        let explained = count.dependences.iter().take(MOST_DEPENDENCES).map(|one| Remark {
            sentence: dependence::sentence(one, self.cohort),
            link: dependence::link(one, self.cohort),
        });
        explained
            .chain(sentences.into_iter().map(|sentence| Remark { sentence, link: None }))
            .collect()
    }

    /// All of it, as plain sentences.
    pub(crate) fn in_full(&self) -> String {
        let extents = self.extents().into_iter().map(|extent| format!("; {extent}"));
        let remarks = self.remarks().into_iter().map(|remark| format!(" {}", remark.sentence));
        format!("{}{}.{}", self.sentence(), String::from_iter(extents), String::from_iter(remarks))
    }
}
