//! Verdicts and advice in plain words.

use super::{Cell, Table};
use crate::analysis::{Ladder, Placement, read_cpu_sweep, read_kernel_sweep, workaround};
use crate::{Distance, Question, Report, Status, Verdict, Verdicts};

/// "a, b and c".
pub fn join(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

pub fn verdict_sentence(question: Question, verdict: &Verdict) -> String {
    let subject = question.subject();
    let slowdown = verdict.slowdown.unwrap_or_default();
    let finding = match (verdict.status, question) {
        (Status::Affected, Question::Libc) => {
            let about = if verdict.approximate == Some(true) { "about " } else { "" };
            let sizes = join(verdict.sizes.iter().flatten());
            format!(
                "{subject} is {slowdown:.1}x slower in the window, for copies of {about}{sizes} bytes"
            )
        }
        (Status::Affected, _) => {
            let windows = join(verdict.windows.iter().flatten());
            let place = match question {
                Question::Cpu => format!("the destination lies {windows} bytes past the source"),
                _ => format!("the buffer lies {windows} bytes past the file offset"),
            };
            format!("{subject} is {slowdown:.1}x slower when {place}, modulo 4096")
        }
        (Status::NotAffected, Question::Libc) => {
            format!("{subject} falls into no slow window at any size measured")
        }
        (Status::NotAffected, _) => format!("{subject} has no slow window"),
        (Status::Inconclusive, _) => format!("{subject} could not be judged"),
        (Status::NotMeasured, _) => format!("{subject} has no verdict"),
    };
    match &verdict.reason {
        Some(reason) => {
            format!("{finding}{} {reason}.", if verdict.status.is_conclusive() { ";" } else { ":" })
        }
        None => format!("{finding}."),
    }
}

/// Something to do about a verdict, which the run's own measurements bear out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Advice {
    pub text: String,
    /// For a shell. It holds no text from the report.
    pub command: Option<String>,
    pub evidence: Option<Table>,
}

impl From<String> for Advice {
    fn from(text: String) -> Self {
        Self { text, command: None, evidence: None }
    }
}

pub fn advice(report: &Report, verdicts: &Verdicts) -> Vec<Advice> {
    let affected = |verdict: &Verdict| verdict.status == Status::Affected;
    let libc = affected(&verdicts.libc).then(|| libc_advice(report));
    let kernel = affected(&verdicts.kernel).then(|| kernel_advice(report)).flatten();
    libc.into_iter().chain(kernel).collect()
}

fn libc_advice(report: &Report) -> Advice {
    let Some(it) = workaround(&Ladder::of(report)) else {
        return "No GLIBC_TUNABLES setting was seen to cure memcpy in this run.".to_owned().into();
    };
    let rows = [
        ("inside the window", it.inside_before, it.inside_after),
        ("outside it", it.outside_before, it.outside_after),
    ]
    .map(|(place, before, after)| {
        vec![Cell::text(place), Cell::number(Some(before)), Cell::number(Some(after))]
    });
    Advice {
        text: "This setting cured memcpy when it was tried on this machine:".into(),
        command: Some(format!("export GLIBC_TUNABLES={}", it.tunable.setting())),
        evidence: Some(Table::new(
            &[&format!("GB/s, {} copies", it.size), "before", "after"],
            rows,
        )),
    }
}

fn kernel_advice(report: &Report) -> Option<Advice> {
    let windows: Vec<_> = read_kernel_sweep(report)?.windows.iter().map(|it| it.window).collect();
    let slow = |offset: Distance| windows.iter().any(|window| window.contains(offset));
    let avoid = join(windows.iter().map(|it| format!("{:#x}..{:#x}", it.0.index(), it.1.index())));
    let example = Distance::all().step_by(64).find(|&offset| !slow(offset))?.index();
    let malloc = report.system.malloc_offset.map(|offset| {
        let side = if slow(offset) { "inside" } else { "outside" };
        format!(
            " This machine's malloc puts large buffers at {:#x}, {side} the window.",
            offset.index()
        )
    });
    let text = format!(
        "No tunable helps read(), because Linux does the copy. When reading from a page-aligned \
         file offset, keep the buffer's offset in its page out of {avoid}; {example:#x} was fast.{}",
        malloc.unwrap_or_default()
    );
    Some(text.into())
}

/// Repeats the run's worst case, then a fast one, with `memcpy_loop` from ska-sa/katgpucbf.
pub fn memcpy_loop_command(report: &Report, verdicts: &Verdicts) -> Option<String> {
    let sweep = read_cpu_sweep(report)?;
    let rungs = Ladder::of(report).rungs();
    let (function, size) = match rungs.iter().max_by(|a, b| a.slowdown.total_cmp(&b.slowdown)) {
        Some(worst) if verdicts.libc.status == Status::Affected => ("", worst.size.0),
        _ => ("-f memcpy_rep_movsb ", 4096),
    };
    let passes = (4_000_000_000 / size).clamp(10, 1_000_000);
    let slow = match (sweep.worst(), sweep.shared_dip) {
        (None, Some(dip)) if function.starts_with("-f") => {
            let rates = &report.sweeps_of(crate::Routine::REP_MOVSB).next()?.mb_per_s;
            dip.window.distances().min_by_key(|distance| rates[distance.index()])?
        }
        _ => Placement::Slow.distance(Some(&sweep)),
    };
    let line = |distance| {
        format!("memcpy_loop {function}-b {size} -p {passes} -r 3 -t mmap -S 0 -D {distance} 0")
    };
    Some(format!("{}\n{}", line(slow), line(Placement::Ordinary.distance(Some(&sweep)))))
}
