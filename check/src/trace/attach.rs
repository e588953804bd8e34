//! Samples processes that are already running.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use libc::pid_t;

use super::ptrace;
use super::tracees::Tracees;
use super::tracer::{self, Tracer};
use crate::checker::Recording;
use crate::job::{Relay, ShellJob};
use crate::procfs;
use crate::refusal::Refusal;

/// Each round finds what was started during the one before. What those start is traced from birth.
const MOST_ROUNDS: usize = 4;

/// Samples until the processes end, `limit` has passed, or a signal such as Ctrl-C's comes.
pub(crate) fn attach(
    job: &Arc<ShellJob>,
    roots: &[pid_t],
    limit: Option<Duration>,
    recording: Recording,
    on_attached: impl FnOnce(),
) -> Result<Recording, Refusal> {
    tracer::ensure_thread_clocks()?;
    let (relay, roots) = (Relay::without_command(job), roots.to_vec());
    let tracing = tracer::start(move || {
        let tracees = seize_family(&roots)?;
        Tracer::of_processes(roots, tracees, limit, relay, recording)
    })?;
    if tracing.has_begun() {
        on_attached();
    }
    Ok(tracing.wait(job)?.0)
}

fn seize_family(roots: &[pid_t]) -> Result<Tracees, Refusal> {
    let mut seized = BTreeSet::new();
    let mut family = procfs::family(roots);
    for &root in roots {
        seize_threads(root, &mut seized).map_err(|refusal| refusal.of(root))?;
    }
    for _ in 0..MOST_ROUNDS {
        let known = seized.len();
        for &pid in &family {
            seize_threads(pid, &mut seized).ok();
        }
        if seized.len() == known {
            break;
        }
        family = procfs::family(roots);
    }
    let mut tracees = Tracees::default();
    for tid in seized {
        tracees.get(tid);
    }
    // The time of a child that could not be seized is then named, and not left out.
    for pid in family {
        tracees.add_process(pid);
    }
    Ok(tracees)
}

/// Fails only if none of its threads is traced.
fn seize_threads(pid: pid_t, seized: &mut BTreeSet<pid_t>) -> Result<(), Refusal> {
    let (mut any_traced, mut failure) = (false, None);
    // io_uring's workers never leave the kernel, so their registers say nothing.
    let is_worker = |tid| procfs::name(tid).starts_with("iou-");
    for tid in procfs::threads(pid) {
        if seized.contains(&tid) {
            any_traced = true;
        } else if !is_worker(tid) {
            // This fails for one that has ended, or that is traced from birth.
            match ptrace::seize(tid) {
                Ok(()) => any_traced = seized.insert(tid),
                Err(error) => failure = Some((tid, error)),
            }
        }
    }
    match failure {
        _ if any_traced => Ok(()),
        Some((tid, error)) => Err(Refusal::explain(tid, error, false)),
        None => Err(Refusal::NoSuchProcess),
    }
}
