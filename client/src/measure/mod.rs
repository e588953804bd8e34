//! Measuring, on x86-64 Linux.

mod copy;
mod host;
mod internal;
mod memory;
mod progress;
mod sampling;
mod suites;
mod timer;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, ValueParser};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use offsetbench_report::{Report, Routine, Skipped, Suite, Text};

use self::host::Cores;
pub(crate) use self::internal::Internal;
use self::progress::Progress;
use self::timer::Timer;
use crate::cli::Run;
use crate::state::random_bytes;
use crate::terminal::tell;

/// What a suite measures with, and the report that it adds to.
struct Session<'a> {
    report: Report,
    cores: &'a Cores,
    timer: Timer,
    progress: &'a Progress,
    counters: bool,
}

pub(crate) fn suite_parser() -> ValueParser {
    PossibleValuesParser::new(suites::ALL.iter().map(|suite| suite.name).chain(["all"])).into()
}

pub(crate) fn measure(options: &Run) -> Result<Report> {
    let cores = Cores::pin(options.cpu)?;
    let timer = Timer::calibrate();
    let id = uuid::Builder::from_random_bytes(random_bytes()?).into_uuid();
    // In UTC: a local date would hint at the time zone.
    let today = Timestamp::now().to_zoned_datetime(TimeZone::UTC).date();
    let mut report =
        Report::new(id, today, env!("CARGO_PKG_VERSION"), host::cpu_facts(cores.pinned));
    report.system = host::system_facts(cores.pinned);
    report.system.timer = Some(Text::lossy(timer.name()));
    report.system.timer_step_ns = Some(timer.step_ns());
    report.system.vector_isa = Some(Text::lossy(copy::Isa::best().name()));
    report.scrub();

    let chosen = suites::chosen(&options.suite, options.counters);
    let progress = Progress::start(chosen.len(), cores.pinned);
    let mut session =
        Session { report, cores: &cores, timer, progress: &progress, counters: options.counters };
    for suite in chosen {
        progress.begin(suite.name);
        if let Err(error) = (suite.run)(&mut session) {
            skip(&mut session.report, Suite::new(suite.name), None, &format!("{error:#}"));
        }
    }
    progress.finish();
    if let Some(note) = &cores.unlike {
        tell(note);
    }
    Ok(session.report)
}

/// Reasons become public, so no error that reaches here may name a path.
fn skip(report: &mut Report, suite: Suite, routine: Option<Routine>, reason: &str) {
    report.skipped.push(Skipped::new(suite, routine, reason));
}
