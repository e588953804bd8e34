//! A machine counts by its last conclusive run, and a network has one vote.

use std::cmp::Ordering;

use offsetbench_report::cpu::Platform;
use offsetbench_report::{Question, Status};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::index::{Index, Label, Run};

/// From this many networks that agree, a cohort is `confirmed`.
pub(crate) const CONFIRMING_NETWORKS: usize = 3;
/// From this many that dissent, and a tenth of the votes, it is `mixed`.
pub(crate) const DISSENTING_NETWORKS: usize = 2;

/// Bare metal and virtual machines are never pooled.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub(crate) struct Tallies {
    pub(crate) bare_metal: Tally,
    pub(crate) r#virtual: Tally,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub(crate) struct Tally {
    pub(crate) machines: usize,
    pub(crate) networks: usize,
    pub(crate) runs: usize,
    pub(crate) verdicts: Counts,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub(crate) struct Counts {
    cpu: Count,
    libc: Count,
    kernel: Count,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub(crate) struct Count {
    pub(crate) status: Standing,
    pub(crate) confidence: Confidence,
    /// Machines whose last conclusive run says so.
    pub(crate) affected: usize,
    pub(crate) not_affected: usize,
    /// The two together.
    pub(crate) machines: usize,
    /// The networks that those machines are on.
    pub(crate) networks: usize,
    /// Machines whose latest answer was inconclusive. An earlier run may still count for them.
    #[serde(default)]
    pub(crate) inconclusive: usize,
    /// The median over the networks that vote `affected`.
    pub(crate) slowdown: Option<f32>,
    /// The 10th and 90th percentile over the same networks.
    #[schema(value_type = Option<Vec<f32>>)]
    pub(crate) spread: Option<[f32; 2]>,
    /// The windows, or libc's sizes, that most of those networks found.
    pub(crate) extent: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Standing {
    Affected,
    NotAffected,
    Mixed,
    Inconclusive,
    #[default]
    NotMeasured,
}

impl Standing {
    /// As in JSON.
    pub(crate) fn key(self) -> &'static str {
        ["affected", "not_affected", "mixed", "inconclusive", "not_measured"][self as usize]
    }

    pub(crate) fn words(self) -> String {
        self.key().replace('_', " ")
    }
}

impl From<Status> for Standing {
    fn from(status: Status) -> Self {
        match status {
            Status::Affected => Self::Affected,
            Status::NotAffected => Self::NotAffected,
            Status::Inconclusive => Self::Inconclusive,
            Status::NotMeasured => Self::NotMeasured,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Confidence {
    Confirmed,
    #[default]
    Provisional,
}

impl Confidence {
    pub(crate) fn key(self) -> &'static str {
        ["confirmed", "provisional"][self as usize]
    }
}

impl Tallies {
    pub(crate) const PLATFORMS: [Platform; 2] = [Platform::BareMetal, Platform::Virtual];

    /// `runs` come in the index's order.
    pub(crate) fn of(index: &Index, runs: &[&Run]) -> Self {
        let [bare_metal, r#virtual] = by_platform(runs).map(|runs| Tally::of(index, &runs));
        Self { bare_metal, r#virtual }
    }

    pub(crate) fn each(&self) -> [(Platform, &Tally); 2] {
        [(Platform::BareMetal, &self.bare_metal), (Platform::Virtual, &self.r#virtual)]
    }

    /// On either platform.
    pub(crate) fn is_confirmed(&self, question: Question) -> bool {
        self.each()
            .iter()
            .any(|(_, tally)| tally.count(question).confidence == Confidence::Confirmed)
    }

    pub(crate) fn networks(&self) -> usize {
        self.bare_metal.networks + self.r#virtual.networks
    }
}

/// In the order of [`Tallies::PLATFORMS`].
pub(super) fn by_platform<'a>(runs: &[&'a Run]) -> [Vec<&'a Run>; 2] {
    let (bare_metal, others) = runs.iter().partition(|run| run.platform == Platform::BareMetal);
    [bare_metal, others]
}

impl Tally {
    pub(super) fn of(index: &Index, runs: &[&Run]) -> Self {
        let mut tally = Self { runs: runs.len(), ..Self::default() };
        let mut polls = Question::ALL.map(Poll::new);
        for network in networks(runs) {
            tally.networks += 1;
            tally.machines += machines(network).count();
            polls.iter_mut().for_each(|poll| poll.add(network));
        }
        let [cpu, libc, kernel] = polls.map(|poll| poll.count(index));
        Self { verdicts: Counts { cpu, libc, kernel }, ..tally }
    }

    pub(crate) fn count(&self, question: Question) -> &Count {
        [&self.verdicts.cpu, &self.verdicts.libc, &self.verdicts.kernel][question as usize]
    }
}

pub(super) fn networks<'a, 'r>(runs: &'a [&'r Run]) -> impl Iterator<Item = &'a [&'r Run]> {
    runs.chunk_by(|a, b| a.network == b.network)
}

pub(super) fn machines<'a, 'r>(runs: &'a [&'r Run]) -> impl Iterator<Item = &'a [&'r Run]> {
    runs.chunk_by(|a, b| a.machine == b.machine)
}

pub(super) fn deciding_run<'r>(machine: &[&'r Run], question: Question) -> Option<&'r Run> {
    machine.iter().rfind(|run| run.status(question).is_conclusive()).copied()
}

/// A run that speaks for a network: one that agrees with the majority of its machines.
pub(super) fn representative<'r>(network: &[&'r Run], question: Question) -> Option<&'r Run> {
    let deciding = machines(network).filter_map(|machine| deciding_run(machine, question));
    let (affected, clean): (Vec<_>, Vec<_>) =
        deciding.partition(|run| run.status(question) == Status::Affected);
    if affected.len() >= clean.len() { affected } else { clean }
        .into_iter()
        .max_by_key(|run| run.seq)
}

struct Poll {
    question: Question,
    count: Count,
    clean_votes: usize,
    /// Of each network that votes `affected`, its median machine's slowdown and extent.
    affected_votes: Vec<(f32, Label)>,
    scratch: Vec<(f32, Label)>,
}

impl Poll {
    fn new(question: Question) -> Self {
        let (count, affected_votes, scratch) = Default::default();
        Self { question, count, clean_votes: 0, affected_votes, scratch }
    }

    fn add(&mut self, network: &[&Run]) {
        let (question, affected, mut clean) = (self.question, &mut self.scratch, 0);
        affected.clear();
        for machine in machines(network) {
            match deciding_run(machine, question).map(|run| run.answers[question as usize]) {
                Some(answer) if answer.status == Status::Affected => {
                    affected.push((answer.slowdown, answer.extent))
                }
                Some(_) => clean += 1,
                None => {}
            }
            let mut statuses = machine.iter().map(|run| run.status(question));
            let latest = statuses.rfind(|&status| status != Status::NotMeasured);
            self.count.inconclusive += usize::from(latest == Some(Status::Inconclusive));
        }
        self.count.affected += affected.len();
        self.count.not_affected += clean;
        self.count.networks += usize::from(affected.len() + clean > 0);
        match affected.len().cmp(&clean) {
            Ordering::Greater => self.affected_votes.push(percentile(affected, 50)),
            Ordering::Less => self.clean_votes += 1,
            // No majority, no vote.
            Ordering::Equal => {}
        }
    }

    fn count(self, index: &Index) -> Count {
        let Self { mut count, affected_votes: mut votes, clean_votes, .. } = self;
        count.machines = count.affected + count.not_affected;
        let (agree, dissent) = (votes.len().max(clean_votes), votes.len().min(clean_votes));
        let divided = dissent >= DISSENTING_NETWORKS && dissent * 10 >= agree + dissent;
        count.status = match count.machines {
            0 if count.inconclusive > 0 => Standing::Inconclusive,
            0 => Standing::NotMeasured,
            _ if agree == dissent || divided => Standing::Mixed,
            _ if votes.len() > clean_votes => Standing::Affected,
            _ => Standing::NotAffected,
        };
        if agree >= CONFIRMING_NETWORKS {
            count.confidence = Confidence::Confirmed;
        }
        if count.status != Standing::NotAffected && !votes.is_empty() {
            let [low, median, high] = [10, 50, 90].map(|percent| percentile(&mut votes, percent).0);
            (count.slowdown, count.spread) = (Some(median), Some([low, high]));
            votes.sort_unstable_by_key(|vote| vote.1);
            // Ties go by text, which every replica orders alike.
            let commonest = votes
                .chunk_by(|a, b| a.1 == b.1)
                .map(|same| (same.len(), index.text(same[0].1)))
                .max();
            count.extent = commonest.map(|(_, extent)| extent.to_owned());
        }
        count
    }
}

fn percentile(votes: &mut [(f32, Label)], percent: usize) -> (f32, Label) {
    *votes.select_nth_unstable_by(votes.len() * percent / 100, |a, b| a.0.total_cmp(&b.0)).1
}
