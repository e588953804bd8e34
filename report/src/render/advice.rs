//! What to do about a verdict.

use super::shell::export_line;
use super::table::{Cell, Table};
use super::words::join;
use crate::analysis::{
    Analysis, Cure, CureCost, CureSetting, Finding, Findings, Reason, WINNING_MARGIN, Zone,
};
use crate::units::{Distance, Rate, Window};
use crate::verdict::{Cause, Status, Topic};

/// Something to do about a verdict, which the run's own measurements bear out.
#[derive(Clone, Debug, PartialEq)]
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

pub fn advice(analysis: &Analysis<'_>) -> Vec<Advice> {
    let mut advice = Vec::from_iter(in_force(analysis));
    advice.extend(analysis.cure.as_ref().map(|cure| cure_advice(cure, analysis)));
    advice.extend(uncured(analysis));
    advice.extend(file_advice(analysis));
    advice.extend(other_programs(analysis));
    advice
}

/// [`advice`] in few lines, and without the evidence.
pub fn brief_advice(analysis: &Analysis<'_>) -> Vec<Advice> {
    let mut advice = Vec::from_iter(in_force(analysis));
    advice.extend(analysis.cure.as_ref().map(|cure| Advice {
        command: Some(export_line(cure.tunable.setting())),
        ..format!("This cured {} here, {}:", cured(cure), price(cure, analysis)).into()
    }));
    advice.extend(uncured(analysis));
    advice.extend(brief_file_advice(analysis));
    advice
}

fn in_force(analysis: &Analysis<'_>) -> Option<Advice> {
    let has_large_window = analysis.large_copy.finding.is_affected();
    let avoided = match (analysis.in_force.rep_movsb, analysis.in_force.non_temporal) {
        _ if !analysis.has_cure_in_force() => return None,
        (true, true) if has_large_window => "both of its windows",
        (true, _) => "the window of rep movsb",
        (false, _) => "the window of its large copies",
    };
    let mut text = format!("The cure is in force: tunables keep memcpy out of {avoided}");
    if let Some(limit) = analysis.rep_movsb_limit().filter(|_| analysis.cure.is_none()) {
        text += &format!(", except for copies from {limit}");
    }
    let is_left = |topic: &Topic| match topic {
        Topic::Cpu => false,
        Topic::LargeCopy => has_large_window && !analysis.in_force.non_temporal,
        _ => is_slow(analysis.finding(*topic)),
    };
    let left = join(Topic::ALL.iter().copied().filter(is_left).map(Topic::subject));
    text += &match left.as_str() {
        "" => ". Nothing else was slow.".to_owned(),
        left => format!(". What is left is {left}."),
    };
    Some(text.into())
}

fn uncured(analysis: &Analysis<'_>) -> Vec<Advice> {
    let (small, large) = analysis.cure.map_or((None, None), |cure| (cure.small, cure.large));
    let mut advice = Vec::new();
    if is_slow(&analysis.findings.libc) && small.is_none() {
        advice.push(no_cure("memcpy", &slow_distances(&analysis.findings.cpu)));
    }
    let large_copy = &analysis.large_copy.finding;
    if is_slow(large_copy) && large.is_none() && !analysis.in_force.non_temporal {
        advice.push(no_cure("the large copies", large_copy.windows()));
    }
    advice
}

/// For a CPU whose window this machine's own `memcpy` avoids as it was shipped.
fn other_programs(analysis: &Analysis<'_>) -> Option<Advice> {
    let Findings { cpu, libc, .. } = &analysis.findings;
    let is_avoided = libc.status == Status::NotAffected && !analysis.has_cure_in_force();
    (cpu.is_affected() && is_avoided).then(|| {
        let text = "This machine's memcpy needs no cure for the window of rep movsb. For programs \
                    that bring another libc, run offsetbench in their container.";
        (text.to_owned() + &in_your_own_code(&slow_distances(cpu))).into()
    })
}

/// Whether the run tells its reader of a slowdown there, a mild one included.
fn is_slow(finding: &Finding) -> bool {
    finding.is_affected() || finding.reason.as_ref().and_then(Reason::cause) == Some(Cause::Mild)
}

/// A finding's windows and shoulders, with those that touch made one.
fn slow_distances(finding: &Finding) -> Vec<Window> {
    let mut ranges = finding.windows().to_vec();
    ranges.extend(finding.shoulders.iter().map(|shoulder| shoulder.distances));
    ranges.sort_unstable();
    ranges.dedup_by(|next, open| {
        let touches = open.last().plus(1) == next.first();
        if touches {
            *open = Window::new(open.first(), next.last());
        }
        touches
    });
    ranges
}

fn cured(cure: &Cure) -> &'static str {
    match (cure.small, cure.large) {
        (Some(_), Some(_)) => "both of memcpy's windows",
        (None, Some(_)) => "the large copies",
        (_, None) => "memcpy",
    }
}

fn cure_advice(cure: &Cure, analysis: &Analysis<'_>) -> Advice {
    let mut rows = Vec::new();
    for trial in cure.small.iter().chain(&cure.large) {
        let row = |place: &str, before: Rate, after: Rate| {
            let label = Cell::text(format!("{}, {place} the window", trial.size));
            vec![label, Cell::number(Some(before)), Cell::number(Some(after))]
        };
        rows.push(row("inside", trial.inside_before, trial.inside_after));
        rows.push(row("outside", trial.outside_before, trial.outside_after));
    }
    let (cured, price) = (cured(cure), price(cure, analysis));
    let mut text =
        format!("This setting cured {cured} when it was tried on this machine, {price}.");
    if let (Some(large), Some(confirmation)) = (cure.large, analysis.large_copy.confirmation)
        && confirmation.threshold_lowered
    {
        let size = large.size;
        text += &format!(" Large copies were tried at {size}, with libc's threshold lowered.");
    }
    text += " It holds for programs started from the same shell:";
    Advice {
        text,
        command: Some(export_line(cure.tunable.setting())),
        evidence: Some(Table::new(&["GB/s", "before", "after"], rows)),
    }
}

/// What the cure costs and what it leaves, as a clause.
fn price(cure: &Cure, analysis: &Analysis<'_>) -> String {
    let is_clear = |cost: &CureCost| cost.factor > WINNING_MARGIN;
    let small = (cure.small_cost.filter(is_clear))
        .map(|cost| format!("other {} copies {:.1}x slower", cost.size, cost.factor));
    let large = (cure.large_cost.filter(is_clear))
        .map(|cost| format!("other copies from {} {:.1}x slower", cost.size, cost.factor));
    let mut text = match join(large.into_iter().chain(small)).as_str() {
        "" => "and no other copy that was timed got clearly slower".to_owned(),
        costs => format!("but it makes {costs}"),
    };
    if let Some(limit) = analysis.rep_movsb_limit() {
        text += &format!("; from {limit}, this build may go back to rep movsb");
    }
    text
}

fn no_cure(subject: &str, windows: &[Window]) -> Advice {
    let text = format!("No GLIBC_TUNABLES setting was seen to cure {subject} in this run.");
    (text + &in_your_own_code(windows)).into()
}

/// A sentence to follow another. It is empty without a window.
fn in_your_own_code(windows: &[Window]) -> String {
    if windows.is_empty() {
        return String::new();
    }
    format!(
        " In your own code, keep the destination from lying {} bytes past the source, modulo 4096.",
        join(windows)
    )
}

/// The places in its page that a buffer should avoid, for a page-aligned file offset.
struct SlowOffsets {
    call: &'static str,
    windows: Vec<Window>,
}

impl SlowOffsets {
    /// The buffer is the destination, so its offset is the distance.
    fn of_read(finding: &Finding) -> Option<Self> {
        let windows = slow_distances(finding);
        is_slow(finding).then_some(Self { call: "read()", windows })
    }

    /// The buffer is the source, so its offset is minus the distance.
    fn of_write(finding: &Finding) -> Option<Self> {
        let minus = |distance: Distance| Distance::wrapping(-(distance.index() as i64));
        let mirror = |window: &Window| Window::new(minus(window.last()), minus(window.first()));
        let windows = slow_distances(finding).iter().map(mirror).collect();
        is_slow(finding).then_some(Self { call: "write()", windows })
    }

    fn contains(&self, offset: Distance) -> bool {
        self.windows.iter().any(|window| window.contains(offset))
    }

    fn words(&self) -> String {
        let in_hex = |window: &Window| {
            format!("{:#x}..{:#x}", window.first().index(), window.last().index())
        };
        format!("out of {} for {}", join(self.windows.iter().map(in_hex)), self.call)
    }
}

fn file_advice(analysis: &Analysis<'_>) -> Option<Advice> {
    let read = SlowOffsets::of_read(&analysis.findings.kernel);
    let write = SlowOffsets::of_write(&analysis.findings.write);
    let slow: Vec<_> = read.iter().chain(&write).collect();
    if slow.is_empty() {
        return None;
    }
    let mut text = format!(
        "In {} Linux does the copy, so the cure is to move the buffer. With a page-aligned file \
         offset, keep the buffer's offset in its page {}",
        join(slow.iter().map(|offsets| offsets.call)),
        join(slow.iter().map(|offsets| offsets.words())),
    );
    match fast_offset(&slow) {
        Some(example) => text += &format!("; {:#x} was fast.", example.index()),
        None => text += ".",
    }
    if let Some(offset) = analysis.report.system.malloc_offset.filter(|_| read.is_some())
        && let Some(sentence) = offset_sentence(analysis, "This machine's malloc", offset)
    {
        text += &format!(" {sentence}");
        if analysis.at(Topic::Kernel, offset).is_some_and(|read| read.is_slow()) {
            text += &format!(
                " For a program that you cannot change, another allocator may move them: jemalloc \
                 preloaded, which changes the speed and memory use of every allocation, or the \
                 tunable {}, which keeps freed memory in the process.",
                CureSetting::NoMmap.value()
            );
        }
    }
    Some(text.into())
}

/// The first cache line of a page that none of the calls is slow at.
fn fast_offset(slow: &[&SlowOffsets]) -> Option<Distance> {
    let is_fast = |&offset: &Distance| !slow.iter().any(|offsets| offsets.contains(offset));
    Distance::all().step_by(64).find(is_fast)
}

fn brief_file_advice(analysis: &Analysis<'_>) -> Option<Advice> {
    let read = SlowOffsets::of_read(&analysis.findings.kernel);
    let write = SlowOffsets::of_write(&analysis.findings.write);
    let slow: Vec<_> = read.iter().chain(&write).collect();
    let calls = join(slow.iter().map(|offsets| offsets.call));
    let fast = fast_offset(&slow).filter(|_| !slow.is_empty())?;
    let mut text = format!("For {calls}, start the buffer at {:#x} in its page.", fast.index());
    if let Some(offset) = analysis.report.system.malloc_offset.filter(|_| read.is_some())
        && let Some(there) = analysis.at(Topic::Kernel, offset).filter(|there| there.is_slow())
    {
        let (offset, slowdown) = (offset.index(), there.slowdown);
        text += &format!(" At malloc's {offset:#x}, read() is {slowdown:.1}x slower.");
    }
    Some(text.into())
}

/// What `read()` was measured to do at the `offset` where an `allocator` puts large buffers.
pub fn offset_sentence(
    analysis: &Analysis<'_>,
    allocator: &str,
    offset: Distance,
) -> Option<String> {
    let there = analysis.at(Topic::Kernel, offset)?;
    let place = match there.zone {
        Zone::Window => "inside the window",
        Zone::Shoulder => "on the window's shoulder",
        Zone::Clear if there.is_slow() => "past the window's edge",
        Zone::Clear => "outside the window",
    };
    let mut text = format!("{allocator} puts large buffers at {:#x}, {place}", offset.index());
    if there.is_slow() {
        let (size, slowdown) = (there.size, there.slowdown);
        text += &format!(", where a read() of {size} was {slowdown:.1}x slower");
    }
    Some(text + ".")
}
