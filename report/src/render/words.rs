//! Verdicts as sentences.

use crate::units::Size;
use crate::verdict::{Shoulder, Status, Topic, Verdict};

/// Why a run on a masked CPU is in no count, and what its owner can do.
pub const MASKED: &str = "the hypervisor hides the real CPU, so the result holds for this guest \
    but counts for no stepping or family. To show the real CPU, set the guest's CPU type to \"host\"";

/// "a, b and c".
pub fn join(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// Such as "2.3x at 16..31". Empty without shoulders.
pub fn shoulder_words(shoulders: &[Shoulder]) -> String {
    join(
        shoulders
            .iter()
            .map(|shoulder| format!("{:.1}x at {}", shoulder.slowdown, shoulder.distances)),
    )
}

/// Such as ", with a shoulder of 2.3x at 16..31".
fn with_shoulders(verdict: &Verdict) -> String {
    match verdict.shoulders() {
        [] => String::new(),
        only @ [_] => format!(", with a shoulder of {}", shoulder_words(only)),
        several => format!(", with shoulders of {}", shoulder_words(several)),
    }
}

/// What a verdict says, with its figures and its reason.
pub fn sentence(topic: Topic, verdict: &Verdict) -> String {
    let subject = topic.subject();
    let predicate = match verdict.status {
        Status::Affected => slow_words(topic, verdict),
        Status::NotAffected => clean_words(topic).to_owned(),
        Status::Inconclusive if verdict.is_mild() => "has a mild window".to_owned(),
        Status::Inconclusive => "could not be judged".to_owned(),
        Status::NotMeasured => "has no verdict".to_owned(),
    };
    match &verdict.reason {
        Some(reason) if verdict.status.is_conclusive() => {
            format!("{subject} {predicate}; {reason}.")
        }
        Some(reason) => format!("{subject} {predicate}: {reason}."),
        None => format!("{subject} {predicate}."),
    }
}

fn slow_words(topic: Topic, verdict: &Verdict) -> String {
    let slowdown = verdict.slowdown.unwrap_or_default();
    let about = if verdict.approximate == Some(true) { "about " } else { "" };
    let windows = join(verdict.windows());
    let past_the_source =
        format!("when the destination lies {about}{windows} bytes past the source, modulo 4096");
    let place = match topic {
        Topic::Cpu => past_the_source,
        Topic::Libc => {
            let sizes = join(verdict.sizes());
            format!("in the window, for copies of {about}{sizes} bytes")
        }
        Topic::Kernel => {
            format!("when the buffer lies {about}{windows} bytes past the file offset, modulo 4096")
        }
        Topic::LargeCopy => {
            // A run without a sweep of this loop has timed it at one distance.
            let distance =
                if windows.is_empty() { "at the slow distance".into() } else { past_the_source };
            match verdict.from_size {
                Some(size) if size.is_never() => {
                    format!("{distance}, but this libc never uses that loop")
                }
                Some(size) => format!("{distance}, for copies from {size}"),
                None => distance,
            }
        }
    };
    format!("is {slowdown:.1}x slower {place}{}", with_shoulders(verdict))
}

fn clean_words(topic: Topic) -> &'static str {
    match topic {
        Topic::Libc => "falls into no window of rep movsb at any size measured",
        Topic::Cpu | Topic::Kernel | Topic::LargeCopy => "has no slow window",
    }
}

/// What a program does when it meets this verdict, such as "reading a cached file".
pub(super) fn action(topic: Topic, verdict: &Verdict) -> String {
    match topic {
        Topic::Cpu => "the CPU's copy instruction".to_owned(),
        Topic::Libc => match verdict.sizes() {
            [only] if only.first() != only.last() => {
                let about = if verdict.approximate == Some(true) { "about " } else { "" };
                format!("copying {about}{} to {}", roughly(only.first()), roughly(only.last()))
            }
            _ => "copying memory".to_owned(),
        },
        Topic::Kernel => "reading a cached file".to_owned(),
        Topic::LargeCopy => match verdict.from_size {
            Some(size) => format!("copying {} or more", roughly(size)),
            None => "a very large copy".to_owned(),
        },
    }
}

/// To the nearest whole unit: 524287 bytes are "512 KiB".
fn roughly(size: Size) -> Size {
    let units = [Size::mib(1), Size::kib(1)];
    let unit = units.into_iter().find(|&unit| size >= unit).map_or(1, |unit| unit.0);
    Size(size.0.saturating_add(unit / 2) / unit * unit)
}
