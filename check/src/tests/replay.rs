//! Replays recorded samples on a made-up machine, so that every figure is exact.

use std::collections::HashMap;
use std::time::Duration;

use offsetbench_measure::calibration::CopyKind;
use offsetbench_report::analysis::Tunable;
use offsetbench_report::{Distance, Window};

use crate::cure::Surroundings;
use crate::findings::CheckFindings;
use crate::perf::recordings::Recording;
use crate::profile::Profile;
use crate::sample::{Activity, Copying, ProcessKey, Sample};
use crate::slowness::Stopwatch;
use crate::stack::{CLibrary, Caller, CodeLocation, Frame, GlibcBuild, Linkage, Symbolized};
use crate::zones::{Basis, Zones};

pub(super) const TICK: Duration = Duration::from_millis(1);
pub(super) const GLIBC: GlibcBuild = GlibcBuild {
    is_static: false,
    tunable: Some(Tunable::REP_MOVSB_OFF),
    tunable_for_large_too: Some(Tunable::BOTH_OFF),
};
const LINKAGE: Linkage = Linkage { object: 0 };

pub(super) fn window(first: i64, last: i64) -> Window {
    Window::new(Distance::wrapping(first), Distance::wrapping(last))
}

pub(super) fn rounded(figure: f64) -> f64 {
    (figure * 1000.0).round() / 1000.0
}

/// Like a Zen 4, it has a deep window and a shoulder that only small copies feel. Like a Zen 3, it
/// has a second window in the non-temporal loop.
fn affected_cpu(kind: CopyKind, distance: Distance) -> Option<f64> {
    Some(match distance.index() {
        1..=600 if kind.method.is_non_temporal() => 5.0,
        1..=15 => 20.0,
        16..=31 if kind.size.0 <= 8192 => 2.5,
        16..=31 => 1.3,
        _ => 1.0,
    })
}

pub(super) struct Replay {
    pub(super) profile: Profile,
    pub(super) process: Option<ProcessKey>,
    pub(super) library: CLibrary,
    pub(super) surroundings: Surroundings,
    frames: Vec<Frame>,
}

impl Replay {
    pub(super) fn new() -> Self {
        Self::within(Zones {
            windows: vec![window(1, 15)],
            shoulders: vec![window(16, 31)],
            basis: Basis::Measured,
        })
    }

    pub(super) fn within(zones: Zones) -> Self {
        Self {
            profile: Profile::new(zones, TICK),
            process: None,
            library: CLibrary::Glibc(GLIBC),
            surroundings: Surroundings::default(),
            frames: Vec::new(),
        }
    }

    /// A whole recording, as it was taken.
    pub(super) fn play(self, name: &str) -> Self {
        let Recording { samples, stacks } = Recording::named(name);
        self.add(samples.into_iter(), &stacks)
    }

    /// This many of a recording's copies, as if they had been made at `distance`.
    pub(super) fn copies(self, name: &str, count: usize, distance: i64) -> Self {
        let Recording { samples, stacks } = Recording::named(name);
        let moved = samples.iter().filter_map(|&(activity, stack)| {
            let Activity::Copying(copy) = activity else { return None };
            Some((
                Activity::Copying(Copying { distance: Distance::wrapping(distance), ..copy }),
                stack,
            ))
        });
        self.add(moved.cycle().take(count), &stacks)
    }

    /// This many samples of a program that only computes.
    pub(super) fn idle(self, count: usize) -> Self {
        let Recording { samples, stacks } = Recording::named("idle");
        self.add(samples.into_iter().cycle().take(count), &stacks)
    }

    fn add(
        mut self,
        samples: impl Iterator<Item = (Activity, usize)>,
        stacks: &[Vec<Frame>],
    ) -> Self {
        let mut locate = |frame: &Frame| {
            let known = self.frames.iter().position(|known| known == frame);
            let offset = known.unwrap_or(self.frames.len()) as u64;
            self.frames.extend(known.is_none().then(|| frame.clone()));
            CodeLocation::InObject { object: 0, offset }
        };
        let stacks: Vec<Vec<_>> =
            stacks.iter().map(|stack| stack.iter().map(&mut locate).collect()).collect();
        for (activity, stack) in samples {
            let caller = Caller { stack: stacks[stack].clone(), linkage: Some(LINKAGE) };
            self.profile.add(Sample { process: self.process, activity, caller });
        }
        self
    }

    pub(super) fn findings(self) -> CheckFindings {
        self.findings_on(&mut affected_cpu)
    }

    pub(super) fn findings_on(self, machine: &mut Stopwatch<'_>) -> CheckFindings {
        let surroundings = Some(&self.surroundings).filter(|_| self.process.is_none());
        let located = (0..)
            .zip(self.frames)
            .map(|(offset, frame)| (CodeLocation::InObject { object: 0, offset }, vec![frame]));
        let names = Symbolized {
            frames: located.collect(),
            libraries: HashMap::from([(LINKAGE, self.library)]),
        };
        CheckFindings::of(self.profile, surroundings, machine, |_| names)
    }
}
