//! An unfamiliar text stands on shared pages once several networks report it. Until then it reads
//! "other", so that one sender cannot write on them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use uuid::Uuid;

use super::labels::{Label, Labels};
use super::run::Run;

/// From this many networks, an unfamiliar text is shown.
pub(crate) const VOUCHING_NETWORKS: usize = 3;

/// For each unfamiliar text, the counted runs that report it, by their network.
#[derive(Clone, Default)]
pub(super) struct Reporters(BTreeMap<Label, BTreeMap<i64, BTreeSet<Uuid>>>);

impl Reporters {
    /// Gives the runs that have a text which is now shown and was not, or the reverse.
    pub(super) fn exchange(
        &mut self,
        gone: &[Arc<Run>],
        new: &[Arc<Run>],
        labels: &Labels,
    ) -> Vec<Uuid> {
        let changed = gone.iter().chain(new);
        let touched = changed.flat_map(|run| unfamiliar(run, labels));
        let before: BTreeMap<_, _> = touched.map(|label| (label, self.vouch_for(label))).collect();
        for run in gone {
            for label in unfamiliar(run, labels) {
                let networks = self.0.entry(label).or_default();
                let own = networks.entry(run.network).or_default();
                own.remove(&run.id);
                if own.is_empty() {
                    networks.remove(&run.network);
                }
            }
        }
        for run in new {
            for label in unfamiliar(run, labels) {
                self.0.entry(label).or_default().entry(run.network).or_default().insert(run.id);
            }
        }
        let flipped = before.into_iter().filter(|&(label, was)| self.vouch_for(label) != was);
        flipped.flat_map(|(label, _)| self.0[&label].values().flatten().copied()).collect()
    }

    /// Sets the texts that a run shows.
    pub(super) fn apply(&self, run: &mut Arc<Run>, labels: &Labels) {
        let Some(reported) = &run.unfamiliar else { return };
        let is_shown = |label| labels.is_familiar(label) || (run.counts && self.vouch_for(label));
        let texts = reported.map(|label| if is_shown(label) { label } else { Label::OTHER });
        Arc::make_mut(run).texts = texts;
    }

    fn vouch_for(&self, label: Label) -> bool {
        self.0.get(&label).is_some_and(|networks| networks.len() >= VOUCHING_NETWORKS)
    }
}

fn unfamiliar<'a>(run: &'a Run, labels: &'a Labels) -> impl Iterator<Item = Label> + 'a {
    let reported = run.unfamiliar.iter().filter(|_| run.counts).flat_map(|texts| texts.all());
    reported.filter(|&label| !labels.is_familiar(label))
}
