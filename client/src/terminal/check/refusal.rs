//! Why a program cannot be sampled, and what to do about it.

use offsetbench_check::{CheckSubject, Obstacle, Refusal};

use super::words::name_of;

/// `with_sudo` is the line that would give root to the sampler, if it lacked that.
pub(crate) fn refusal(
    refusal: &Refusal,
    subject: &CheckSubject,
    with_sudo: Option<&str>,
) -> String {
    let name = name_of(subject);
    let (sentence, root_helps) = match refusal {
        Refusal::CommandNotFound => return format!("{name}: command not found"),
        Refusal::NotStarted(why) => return format!("cannot run {name}: {why}"),
        Refusal::NoSuchProcess(pid) => return format!("there is no process {pid}"),
        Refusal::NoProgram(pid) => {
            return format!(
                "cannot sample process {pid}: it has ended, or is a thread of the kernel"
            );
        }
        Refusal::Abandoned => return "offsetbench was killed".into(),
        Refusal::Failed(why) => return format!("cannot sample {name}: {why}"),
        Refusal::Unreadable(pid) if with_sudo.is_none() => {
            return format!(
                "cannot sample process {pid}: even root may not look into it here. In Docker, add \
                 --cap-add SYS_PTRACE"
            );
        }
        Refusal::Unreadable(pid) => (
            format!(
                "cannot sample process {pid}: it runs as another user or group, or is undumpable"
            ),
            true,
        ),
        Refusal::Perf(obstacle) => (
            format!("cannot sample {name}: {}", obstacle_words(*obstacle)),
            obstacle.yields_to_root(),
        ),
    };
    match with_sudo.filter(|_| root_helps) {
        Some(line) => format!("{sentence}.\nThis gives root to the sampler alone:\n  {line}"),
        None => sentence,
    }
}

pub(super) fn obstacle_words(obstacle: Obstacle) -> String {
    match obstacle {
        Obstacle::Paranoid(level) => format!("kernel.perf_event_paranoid is {level}, which keeps this from ordinary users"),
        Obstacle::Container => {
            "a container or a seccomp filter forbids perf. In Docker, add --cap-add PERFMON (on an \
             Ubuntu host, SYS_ADMIN), or run check on the host, with --pid"
                .into()
        }
        Obstacle::Lockdown => "the kernel's lockdown hides its registers from perf, even for root".into(),
        Obstacle::SecurityModule => "a security module, such as SELinux or AppArmor, forbids perf".into(),
        Obstacle::LockedMemory { limit, needed } => format!(
            "the limit on locked memory (ulimit -l) is {} KiB. It must be at least {} KiB, or sampling \
             would use up what programs may count on",
            limit >> 10,
            needed >> 10
        ),
        Obstacle::LockedMemoryInUse => {
            "another profiler holds the locked memory that perf may use. Wait for it to end, or raise ulimit -l".into()
        }
        Obstacle::Descriptors { limit, needed } => {
            format!("that takes {needed} descriptors, and the hard limit on open files (ulimit -Hn) is {limit}")
        }
        Obstacle::NoSmap => "this CPU lacks SMAP, by which perf tells the kernel's copies".into(),
        Obstacle::NoPerf => "this kernel has no perf events".into(),
    }
}
