//! One site that has machines of many kinds.

use crate::builder::{RAPHAEL, Run, VERMEER_B0, VERMEER_B2};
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
        let debian = |run: Run| run.on("Debian 12", "2.36-9+deb12u14");
        let ubuntu = |run: Run| run.on("Ubuntu 22.04", "2.35-0ubuntu3.8");
        let fedora = |run: Run| run.on("Fedora Linux 41", "2.40-17.fc41");
        let mut all = Self::empty();

        // Exposed and fixed builds, and one guest that disagrees with them all.
        let vermeer = Run::affected(VERMEER_B0).branded("AMD Ryzen 9 5900X 12-Core Processor");
        all.add(2, &[debian(vermeer.clone()).large_copies(4).crossover(16, 192)]);
        all.add(1, &[debian(vermeer.clone()).with_odd_duel(8 * MIB, 900_000)]);
        all.add(1, &[ubuntu(vermeer.clone())]);
        all.add(2, &[fedora(vermeer).fixed().large_copies(4).crossover(16, 24)]);
        all.add(1, &[debian(Run::clean(VERMEER_B0)).guest().microcode("0xffffffff")]);

        // Two microcodes that disagree: four affected machines, and three clean ones.
        all.add(4, &[debian(Run::affected(VERMEER_B2)).slow_from(8193).microcode("0x0a20120a")]);
        all.add(3, &[debian(Run::clean(VERMEER_B2)).microcode("0x0a201211")]);
        all.add(1, &[debian(Run::affected(VERMEER_B2)).guest().microcode("0x1000065")]);

        // Every machine has upgraded.
        let before = debian(Run::affected(CEZANNE)).microcode("0x0a50000c");
        all.add(2, &[before, debian(Run::clean(CEZANNE)).microcode("0x0a500011")]);

        // Firmware decides whether memcpy falls into the window.
        all.add(1, &[ubuntu(Run::affected(MILAN))]);
        all.add(1, &[ubuntu(Run::affected(MILAN)).fixed().without_erms()]);

        // A CPU with the window on which the same build stays out of it, and whose read() is mild.
        all.add(3, &[ubuntu(Run::affected(ROME)).fixed().mild_read()]);
        all.add(3, &[fedora(Run::clean(RAPHAEL)).large_copies(1).crossover(8, 48)]);
        all.add(1, &[fedora(Run::clean(GRANITE_RIDGE)).large_copies(1).crossover(32, 24)]);
        all
    }
}
