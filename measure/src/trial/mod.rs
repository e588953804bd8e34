//! Trials: two ways to copy, each in a process of its own, timed in turns on one core.

mod compile;
mod ignored;
mod rounds;
mod sides;
mod verify;

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use offsetbench_report::cpu::{Cpu, Platform};
use offsetbench_report::trial::{Case, Function, Matchup, SIZES, Trial};
use offsetbench_report::{Report, Size, SizeRange};

pub(crate) use self::rounds::take_brief_rounds;
use self::rounds::take_rounds;
use self::sides::Contender;
pub(crate) use self::sides::PATIENCE;
pub(crate) use self::verify::verify_bytes;
use crate::bench::RealBench;
use crate::host;
use crate::interface::{BadOption, Progress, TrialOptions};
use crate::timer::Timer;

/// A trial whose sides were found, compiled and seen to write the right bytes.
pub(crate) struct ReadyTrial {
    function: Function,
    old: Contender,
    new: Contender,
    cases: Vec<Case>,
    time: Duration,
}

impl ReadyTrial {
    pub(crate) fn prepare(options: &TrialOptions, listener: &dyn Fn(Progress<'_>)) -> Result<Self> {
        let function = options.function;
        let sizes = sizes_to_time(options.sizes)?;
        let old = Contender::named(&options.old, function)?;
        let new = Contender::named(&options.new, function)?;
        for side in [&old, &new] {
            let doing = format!("checking the bytes of {}", side.launch.name);
            listener(Progress::Step { done: 0.0, doing: doing.into() });
            verify_bytes(&side.launch, function, sizes)?;
        }
        let cases = function.cases(sizes);
        let time = options.time.unwrap_or_else(|| usual_time(&cases));
        Ok(Self { function, old, new, cases, time })
    }

    /// Times the sides on the core that this thread is pinned to. `report` has the machine's facts.
    pub(crate) fn run(self, report: &Report, listener: &dyn Fn(Progress<'_>)) -> Result<Trial> {
        let Self { function, old, new, cases, time } = self;
        let cpu = Cpu::decode(&report.cpu);
        ensure!(cpu.platform != Platform::Emulated, "an emulator's timings say nothing of a CPU");

        listener(Progress::SuiteBegins {
            suite: "the trial".into(),
            cpu: rustix::thread::sched_getcpu(),
        });
        let largest = cases.iter().map(|case| case.size).fold(SIZES[0], Size::max);
        let mut bench = RealBench::for_workers(Timer::calibrate(), largest);
        bench.launch(vec![old.launch, new.launch], largest)?;
        let timings = take_rounds(&mut bench, function, &cases, time, |done, round| {
            listener(Progress::Step {
                done,
                doing: format!("the trial, round {}", round + 1).into(),
            });
        })?;
        let ignored_tunables = ignored::among([&old.side, &new.side], cpu.erms);
        let matchup = Matchup { function, old: old.side, new: new.side };
        Ok(Trial { matchup, ignored_tunables, timings })
    }
}

/// Enough for a dozen rounds or more. All sizes of `memcpy` get 51 seconds, and 16K..256K get 3.
fn usual_time(cases: &[Case]) -> Duration {
    const SECONDS_PER_CASE: f64 = 0.04;
    const BYTES_PER_SECOND: f64 = 50e6;
    const LEAST_SECONDS: f64 = 3.0;
    let seconds = |case: &Case| SECONDS_PER_CASE + case.size.0 as f64 / BYTES_PER_SECOND;
    Duration::from_secs_f64(cases.iter().map(seconds).sum::<f64>().max(LEAST_SECONDS))
}

/// From the first to the last of the listed sizes that lie in `wanted`.
fn sizes_to_time(wanted: SizeRange) -> Result<SizeRange> {
    let listed: Vec<_> = SIZES.into_iter().filter(|&size| wanted.contains(size)).collect();
    let (Some(&first), Some(&last)) = (listed.first(), listed.last()) else {
        let all = SIZES.map(Size::short).join(", ");
        bail!(BadOption(format!("--sizes {} holds none of the sizes: {all}", wanted.short())));
    };
    // A fresh destination comes on top of the two touched buffers.
    let room = Size(host::largest_pair_of_buffers(Size(2 * last.0.max(1 << 20))).0 / 2);
    ensure!(
        last <= room,
        "there is too little memory for calls of {last}; try --sizes {}",
        SizeRange::new(first.min(room), room).short()
    );
    Ok(SizeRange::new(first, last))
}
