//! How far the report can be relied on, and what the program may have noticed.

use super::findings::subject;
use super::words::{count, percent};
use offsetbench_check::{Basis, CheckFindings, CheckSubject, Sampler, Unjudged};

/// A program that waits for more than this part of its run is not held up by its own copies.
const MOSTLY: f64 = 0.5;

/// Said before the program is touched.
pub(crate) const PTRACE_CAN_BE_NOTICED: &str = "ptrace looks like a debugger (to doctest, \
    LeakSanitizer), drops setuid and may rarely cut a call; --sampler perf, as root, does not.";

pub(super) fn notes(findings: &CheckFindings) -> Vec<String> {
    let mut notes = Vec::new();
    match findings.windows_are {
        Basis::Measured => {}
        Basis::Given => notes.push(
            "The window was given, but shares and gains are this machine's. Where the window is \
             slower than here, the same copies take a larger share."
                .into(),
        ),
        Basis::Noisy => notes.push(
            "This machine was too busy to find its window for certain. Run again, or pass --window."
                .into(),
        ),
    }
    notes.extend(not_judged(findings));
    if let Some(waiting) = findings.waiting.filter(|&waiting| waiting > MOSTLY)
        && !matches!(subject(findings), Some(CheckSubject::Pids(_)))
    {
        notes.push(format!(
            "The program mostly waited ({}% of the time). If another process did its work, such as \
             a server, sample that one with --pid.",
            percent(waiting)
        ));
    }
    if !findings.lost_privilege.is_empty() {
        let names: Vec<_> = findings.lost_privilege.iter().map(String::as_str).collect();
        notes.push(format!(
            "Being traced, {} ran without setuid, setgid or file capabilities, and may have failed \
             for that.",
            names.join(", ")
        ));
    }
    if findings.short_transfers > 0 {
        notes.push(format!(
            "Tracing may have cut {} short, as a signal would, that could not be carried on.",
            count(findings.short_transfers, "call")
        ));
    }
    if findings.tracer_stays {
        notes.push(
            "A call that was being carried on has not returned yet. Until it does, check-sampler \
             stays in the background, as the program's tracer."
                .into(),
        );
    }
    notes.push(match findings.sampler {
        Sampler::Perf => "Sampled with perf.".into(),
        Sampler::Ptrace => "Sampled with ptrace.".into(),
    });
    notes
}

fn not_judged(findings: &CheckFindings) -> Option<String> {
    let part = |(&why, &share)| format!("{}% {}", percent(share), reason(why));
    let parts: Vec<_> = findings.unjudged.iter().map(part).collect();
    let perf_would_help = findings.unjudged.keys().any(|why| why.is_peculiar_to_ptrace());
    let way_out = if perf_would_help { " As root, --sampler perf sees inside calls." } else { "" };
    (!parts.is_empty()).then(|| format!("Not judged: {}.{way_out}", parts.join("; ")))
}

fn reason(why: Unjudged) -> &'static str {
    match why {
        Unjudged::Sockets => "on sockets",
        Unjudged::IoUring => "in io_uring",
        Unjudged::Pipes => "on pipes at unknown offsets",
        Unjudged::OtherCalls => "in sendfile, splice, copy_file_range and the like",
        Unjudged::ThirtyTwoBit => "in 32-bit programs",
        Unjudged::Unreadable => "in programs that could not be looked into",
        Unjudged::UntraceableThreads => "in threads that could not be traced",
        Unjudged::BetweenSamples => "that no sample met, as in brief or setuid processes",
        Unjudged::FrequentCalls => "between system calls that came too fast to sample around",
        Unjudged::IgnoredSignals => "in threads amid ignored signals, which only perf can sample",
    }
}
