//! How far the report can be relied on.

use super::words::{count, paragraph, percent};
use offsetbench_check::{Basis, CheckFindings, CheckSubject, Sampler, SudoUser, Unjudged};

/// A program that waits for more than this part of its run is not held up by its own copies.
const MOSTLY: f64 = 0.5;

/// Said before the command starts, when all of `check` was started through sudo.
pub(crate) fn runs_as(user: &SudoUser) -> String {
    paragraph(&format!(
        "Running the command as {}, and not as root. sudo has changed its environment, such as PATH. \
         To keep yours, leave out sudo and add --sudo.",
        user.name.display()
    ))
}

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
        && !matches!(findings.subject(), Some(CheckSubject::Pids(_)))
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
    notes.push(match findings.sampler {
        Sampler::Perf => "Sampled with perf.".into(),
        Sampler::User => "Sampled with perf, in the program's own code only.".into(),
        Sampler::Ptrace => "Sampled with ptrace.".into(),
    });
    notes
}

fn not_judged(findings: &CheckFindings) -> Option<String> {
    let part = |(&why, &share)| format!("{}% {}", percent(share), reason(why));
    let parts: Vec<_> = findings.unjudged.iter().map(part).collect();
    (!parts.is_empty()).then(|| format!("Not judged: {}.", parts.join("; ")))
}

fn reason(why: Unjudged) -> &'static str {
    match why {
        Unjudged::Kernel => "in the kernel",
        Unjudged::LostSamples => "whose samples were lost",
        Unjudged::Sockets => "on sockets",
        Unjudged::IoUring => "in io_uring",
        Unjudged::Pipes => "on pipes at unknown offsets",
        Unjudged::OtherCalls => "in sendfile, splice, copy_file_range and the like",
        Unjudged::ThirtyTwoBit => "in 32-bit programs",
        Unjudged::Unreadable => "in programs that could not be looked into",
        Unjudged::UntraceableThreads => "in threads that could not be traced",
        Unjudged::BetweenSamples => "that no sample met, as in brief or setuid processes",
        Unjudged::FrequentCalls => "between system calls that came too fast to sample around",
        Unjudged::IgnoredSignals => "in threads amid ignored signals",
    }
}
