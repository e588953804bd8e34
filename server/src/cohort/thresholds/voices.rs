//! What the machines of one network say about one threshold.

use offsetbench_report::cpu::Signature;
use offsetbench_report::{Size, ThresholdAdvice, ThresholdKind};

use super::placings::{Opinion, RunThresholds};
use crate::cohort::runs::Index;
use crate::cohort::runs::Label;
use crate::cohort::runs::Split;
use crate::cohort::runs::{Run, machines};

/// A machine's last word on the threshold, under one microcode.
#[derive(Clone, Copy)]
pub(super) struct Voice<'a> {
    pub(super) run: &'a Run,
    pub(super) opinion: Opinion<'a>,
}

/// A microcode level means something only within one stepping.
pub(super) type Microcode = (Signature, Label);

impl Voice<'_> {
    pub(super) fn microcode(&self) -> Microcode {
        microcode_of(self.run)
    }

    pub(super) fn current(&self) -> Option<Size> {
        self.opinion.placing.current
    }

    pub(super) fn advice(&self) -> ThresholdAdvice {
        self.opinion.placing.advice
    }
}

/// `None` also for a run under tunables, whose libc does not show its own thresholds.
pub(super) fn counted(run: &Run) -> Option<&RunThresholds> {
    run.thresholds.as_ref().filter(|_| !run.libc_altered)
}

fn microcode_of(run: &Run) -> Microcode {
    (run.signature, run.facet(Split::Microcode))
}

/// Replaces `voices` with those of a network, machine by machine. A microcode update does not erase
/// its own "before", because machines that lack it still exist.
pub(super) fn listen<'a>(
    voices: &mut Vec<Voice<'a>>,
    index: &'a Index,
    network: &[&'a Run],
    kind: ThresholdKind,
) {
    voices.clear();
    for machine in machines(network) {
        let first_own = voices.len();
        for &run in machine.iter().rev() {
            if voices[first_own..].iter().all(|later| later.microcode() != microcode_of(run))
                && let Some(opinion) =
                    counted(run).and_then(|own| index.placings.opinion(own, kind))
            {
                voices.push(Voice { run, opinion });
            }
        }
    }
}

/// The machines and networks behind a figure.
#[derive(Default)]
pub(super) struct Backers {
    pub(super) machines: usize,
    pub(super) networks: usize,
}

impl Backers {
    /// Takes the voices of one network, machine by machine. Gives the latest, which speaks for it.
    pub(super) fn add<'v, 'a>(
        &mut self,
        mut voices: impl Iterator<Item = &'v Voice<'a>>,
    ) -> Option<&'v Voice<'a>> {
        let first = voices.next()?;
        self.networks += 1;
        self.machines += 1;
        let (mut latest, mut machine) = (first, first.run.machine);
        for voice in voices {
            self.machines += usize::from(voice.run.machine != machine);
            machine = voice.run.machine;
            if voice.run.seq > latest.run.seq {
                latest = voice;
            }
        }
        Some(latest)
    }
}
