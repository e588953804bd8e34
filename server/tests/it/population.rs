//! One site that has machines of many kinds.

use crate::builder::Run;
use crate::harness::Site;
pub(crate) use crate::machines::*;

/// A site whose uploads are remembered, so that tests can count them again.
pub(crate) struct Population {
    pub(crate) site: Site,
    /// The runs of each machine, oldest first. Each machine is on a network of its own.
    pub(crate) machines: Vec<Vec<Run>>,
}

impl Population {
    pub(crate) fn empty() -> Self {
        Self { site: Site::start(), machines: Vec::new() }
    }

    /// Adds `count` machines, each of which makes these runs.
    pub(crate) fn add(&mut self, count: usize, history: &[Run]) {
        for _ in 0..count {
            let number = self.machines.len() as u32;
            let runs: Vec<_> = history.iter().map(Run::again).collect();
            for run in &runs {
                self.site.upload(run, number, number);
            }
            self.machines.push(runs);
        }
    }

    pub(crate) fn mixed() -> Self {
        let mut all = Self::empty();
        mixed_machines().iter().for_each(|(count, history)| all.add(*count, history));
        all
    }
}
