//! Why a program cannot be sampled, and what to do about it.

use std::io::ErrorKind;

use offsetbench_report::printable;

use super::words::name_of;
use offsetbench_check::{CheckSubject, Refusal};

pub(crate) fn refusal(refusal: &Refusal, subject: &CheckSubject) -> String {
    let name = name_of(subject);
    let why = match refusal {
        Refusal::Of(pid, refusal) => {
            return self::refusal(refusal, &CheckSubject::Pids(vec![*pid]));
        }
        Refusal::NotStarted(error) if error.kind() == ErrorKind::NotFound => {
            return format!("{name}: command not found");
        }
        Refusal::NotStarted(error) => return format!("cannot run {name}: {error}"),
        Refusal::NoSuchProcess => return format!("there is no {name}"),
        Refusal::NoProgram => "it has ended, or is a thread of the kernel",
        Refusal::ThirtyTwoBit => "it is a 32-bit program, and only 64-bit ones can be sampled",
        Refusal::Privileged => {
            "it is setuid or setgid or has file capabilities, and would lose them under a tracer. \
             Run offsetbench as root"
        }
        Refusal::Unreadable => {
            "its memory may not be read, because it is setuid, its file is unreadable, or it has \
             made itself undumpable. Run offsetbench as root"
        }
        Refusal::AlreadyTraced { tracer, name } => &format!(
            "it is already traced by {} (process {tracer}), and Linux allows only one tracer. End \
             that one first",
            printable(name)
        ),
        Refusal::AnotherUser => {
            "it runs as another user or group, and looking into those takes CAP_SYS_PTRACE. Run \
             offsetbench as that user or as root; in Docker, add --cap-add SYS_PTRACE"
        }
        Refusal::Yama(1) => {
            "kernel.yama.ptrace_scope is 1, which lets a user trace only what the tracer started. \
             Use `offsetbench check -- COMMAND`, or run offsetbench as root"
        }
        Refusal::Yama(2) => {
            "kernel.yama.ptrace_scope is 2, which lets only root trace. Run offsetbench as root"
        }
        Refusal::Yama(_) => {
            "kernel.yama.ptrace_scope is 3, which forbids all tracing. Only a reboot with a lower \
             value undoes that"
        }
        Refusal::Forbidden => {
            "a seccomp filter or a security module such as SELinux or AppArmor forbids ptrace. In \
             Docker, add --cap-add SYS_PTRACE"
        }
        Refusal::NoThreadClock => {
            "this system does not give threads' CPU time in /proc/PID/schedstat. It takes a Linux \
             kernel with CONFIG_SCHED_INFO, and /proc mounted"
        }
        Refusal::NoKernelSamples(paranoid) => &no_kernel_samples(*paranoid, subject),
        Refusal::NoSmap => {
            "this CPU lacks SMAP, by which perf tells the kernel's copies. Check one program at a \
             time, with --sampler ptrace"
        }
        Refusal::Abandoned => "offsetbench was killed",
        Refusal::Failed(error) => &error.to_string(),
    };
    format!("cannot sample {name}: {why}")
}

fn no_kernel_samples(paranoid: Option<i8>, subject: &CheckSubject) -> String {
    let (most, other_way) = match subject {
        CheckSubject::Host { .. } => (0, "check one program at a time, with --pid"),
        CheckSubject::Command(_) | CheckSubject::Pids(_) => (1, "use --sampler ptrace"),
    };
    match paranoid {
        Some(level) if level > most => format!(
            "kernel.perf_event_paranoid is {level}, and above {most} perf takes root or CAP_PERFMON. \
             Run offsetbench with sudo (in Docker, add --cap-add PERFMON), or {other_way}"
        ),
        Some(_) => format!(
            "a seccomp filter or a security module forbids perf_event_open. In Docker, add \
             --cap-add PERFMON, or {other_way}"
        ),
        None => format!("this kernel has no perf events. Instead, {other_way}"),
    }
}
