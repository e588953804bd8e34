//! The sampler's side of `check`. It runs in a thread, or under `--sudo` in a process of root's. It
//! never starts a program or writes a file.

use std::io;
use std::time::{Duration, Instant};

use offsetbench_measure::calibration::{Calibration, CopyKind};
use offsetbench_report::Distance;
use serde::{Deserialize, Serialize};

use crate::cure::Surroundings;
use crate::findings::CheckFindings;
use crate::line::Line;
use crate::perf::{Target, Watch};
use crate::procfs;
use crate::refusal::Refusal;
use crate::sample::Sampler;
use crate::subject::{CheckSubject, Checked};
use crate::zones::Zones;

/// For timing the copies that were seen.
const TIMING_BUDGET: Duration = Duration::from_millis(400);

#[derive(Serialize, Deserialize)]
pub(crate) enum Order {
    /// It is answered with a `Result<(), Refusal>`, and after `Ok` with the findings, at the end.
    Start(Request),
    /// For a command, it carries the CPU time that the parent learnt of.
    Finish { cpu: Duration },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    pub(crate) target: Target,
    /// `None` asks for as much as Linux allows.
    pub(crate) sampler: Option<Sampler>,
    pub(crate) zones: Zones,
    pub(crate) limit: Option<Duration>,
    /// A command's. Those of running processes are read here, where privilege may be needed.
    pub(crate) surroundings: Option<Surroundings>,
}

/// Takes orders until `check` hangs up.
pub fn serve(mut line: Line) {
    while let Ok(order) = line.receive() {
        // An order to finish may cross the findings of a sampling that ended by itself.
        if let Order::Start(request) = order
            && sample(request, &mut line).is_err()
        {
            return;
        }
    }
}

fn sample(request: Request, line: &mut Line) -> io::Result<()> {
    let Request { target, sampler, zones, limit, surroundings } = request;
    let mut watch = match Watch::start(target, sampler, zones) {
        Ok(watch) => watch,
        Err(refusal) => return line.send(&Err::<(), Refusal>(refusal)),
    };
    let surroundings = surroundings.or_else(|| {
        let &first = watch.roots().first()?;
        Some(Surroundings::new(&procfs::path(first, "root"), |name| procfs::variable(first, name)))
    });
    line.send(&Ok::<(), Refusal>(()))?;

    let started = Instant::now();
    let time_left = || limit.unwrap_or(Duration::MAX).saturating_sub(started.elapsed());
    let mut cpu_of_command = Duration::ZERO;
    while !time_left().is_zero() && !watch.has_ended() {
        if let Some(Order::Finish { cpu }) =
            line.receive_within(watch.until_next_reading().min(time_left()))?
        {
            cpu_of_command = cpu;
            break;
        }
        watch.read_rings();
    }
    let subject = match watch.roots() {
        [] => CheckSubject::Host { cpus: watch.cpus(), seconds: started.elapsed().as_secs_f64() },
        roots => CheckSubject::Pids(roots.to_vec()),
    };
    let (sampler, kernel_hidden_by) = (watch.sampler(), watch.kernel_hidden_by);
    let (profile, unwinder) = watch.finish(cpu_of_command);
    let checked = Checked::just_now(subject);
    let mut findings =
        CheckFindings::of(profile, surroundings.as_ref(), &mut stopwatch(), |places| {
            unwinder.into_names(places.iter().map(|slow| &slow.place.caller))
        });
    (findings.sampler, findings.kernel_hidden_by) = (sampler, kernel_hidden_by);
    findings.checked = Some(checked);
    line.send(&findings)
}

/// It gives `None` once its time is up, and for a timing that fails, as for want of memory.
fn stopwatch() -> impl FnMut(CopyKind, Distance) -> Option<f64> {
    let (calibration, started) = (Calibration::of_this_cpu(), Instant::now());
    move |kind, distance| {
        (started.elapsed() < TIMING_BUDGET).then(|| calibration.slowdown(kind, distance).ok())?
    }
}
