//! Measuring, on x86-64 Linux. It takes options, reports progress through a callback and returns
//! data; it never prints.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod bench;
pub mod calibration;
mod copy;
mod glibc_folder;
mod host;
mod interface;
mod json_lines;
mod memory;
mod other_libc;
mod sampling;
mod session;
mod suites;
mod timer;
mod trial;

use std::io::Write;

use anyhow::{Context, Result, anyhow, ensure};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use offsetbench_report::{Rate, Report, Routine, Size, Suite, Text};

pub use self::bench::serve_parent;
use self::bench::{Bench, Copier, RealBench};
use self::host::ChosenCores;
pub use self::interface::{BadOption, Measured, Options, Progress, TrialOptions};
use self::session::{Session, SuiteProgress, skip};
use self::timer::Timer;
use self::trial::ReadyTrial;

/// Every name that [`Options::suites`] may hold.
pub fn suite_names() -> Vec<&'static str> {
    suites::ALL.iter().map(|suite| suite.name).chain(["all"]).collect()
}

/// Pins the calling thread, and leaves it pinned.
pub fn measure(options: &Options, listener: &dyn Fn(Progress<'_>)) -> Result<Measured> {
    ensure!(
        !host::is_under_valgrind(),
        "cannot measure under valgrind: it simulates the CPU, so no timing would be this machine's"
    );
    match &options.libc {
        Some(folder) => other_libc::measure_in_child(folder, options, listener),
        None => measure_here(options, listener),
    }
}

/// A quick run, and then the trial on the same core. Like [`measure`], it pins the calling thread.
pub fn trial(options: &TrialOptions, listener: &dyn Fn(Progress<'_>)) -> Result<Measured> {
    let trial = ReadyTrial::prepare(options, listener)?;
    let quick = Options { quick: true, cpu: options.cpu, ..Options::default() };
    let mut measured = measure(&quick, &|progress| {
        if let Progress::SuiteBegins { .. } = progress {
            listener(progress);
            listener(Progress::Step { done: 0.0, doing: "this machine's verdicts".into() });
        }
    })?;
    measured.report.trial = Some(trial.run(&measured.report, listener)?);
    Ok(measured)
}

/// The child's side of a run with [`Options::libc`].
pub fn measure_for_parent(request: &str, answers: impl Write) -> Result<()> {
    other_libc::answer_parent(request, answers, measure_here)
}

fn measure_here(options: &Options, listener: &dyn Fn(Progress<'_>)) -> Result<Measured> {
    let cores = ChosenCores::pin(options.cpu)?;
    let timer = Timer::calibrate();
    let mut report = report_of_facts(cores.pinned, timer)?;

    let chosen = suites::chosen(options);
    for (suites_done, suite) in chosen.iter().enumerate() {
        listener(Progress::SuiteBegins { suite: suite.name.into(), cpu: cores.pinned });
        let progress = SuiteProgress { listener, suites_done, suites: chosen.len() };
        progress.at(0, suite.name);
        let mut session = Session { report: &mut report, options, cores: &cores, timer, progress };
        if let Err(error) = (suite.run)(&mut session) {
            skip(&mut report, Suite::new(suite.name), None, &format!("{error:#}"));
        }
    }
    if let Err(error) = suites::tuning::run(&mut report, timer) {
        skip(&mut report, Suite::MEMCPY, Some(Routine::TUNING), &format!("{error:#}"));
    }
    Ok(Measured { report, unlike_cores: cores.unlike })
}

/// One sweep for each routine, side by side, for the benchmark to hold against its yardsticks.
pub fn bare_sweeps(size: Size, routines: &[String]) -> Result<Vec<Vec<Rate>>> {
    ChosenCores::pin_here()?;
    let timer = Timer::calibrate();
    if routines == ["read"] {
        return Ok(vec![suites::offset_read::sweep_read(timer, size)?]);
    }
    let named = |name: &String| {
        let copier = Copier::ALL.into_iter().find(|copier| copier.routine().as_str() == name);
        copier.with_context(|| format!("no routine is called {name}"))
    };
    let copiers: Vec<_> = routines.iter().map(named).collect::<Result<_>>()?;
    Ok(RealBench::new(timer, size)?.sweep(&copiers, size)?)
}

/// A report with the machine's facts and no measurements yet.
fn report_of_facts(cpu: usize, timer: Timer) -> Result<Report> {
    let mut random = [0; 16];
    getrandom::fill(&mut random).map_err(|error| anyhow!("no random numbers: {error}"))?;
    let id = uuid::Builder::from_random_bytes(random).into_uuid();
    // In UTC: a local date would hint at the time zone.
    let today = Timestamp::now().to_zoned_datetime(TimeZone::UTC).date();

    let mut report = Report::new(id, today, env!("CARGO_PKG_VERSION"), host::cpu_facts(cpu));
    report.system = host::system_facts(cpu);
    report.system.timer = Some(Text::lossy(timer.name()));
    report.system.timer_step_ns = Some(timer.step_ns());
    report.system.vector_isa = Some(Text::lossy(copy::Isa::best().name()));
    report.scrub();
    Ok(report)
}
