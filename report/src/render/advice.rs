//! What to do about a verdict.

use super::shell::export_line;
use super::table::{Cell, Table};
use super::words::join;
use crate::analysis::{Analysis, CLEAN_UP_TO, Cure, CureCost, WINNING_MARGIN, rounded_slowdown};
use crate::format::Point;
use crate::names::{Routine, Suite};
use crate::units::{Distance, Rate, Window};
use crate::verdict::{Status, Topic, Verdict, Verdicts};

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

/// What this machine's owner can do, and then what holds for programs that bring another libc.
pub fn advice(analysis: &Analysis<'_>) -> Vec<Advice> {
    let mut advice = advice_for_this_machine(analysis);
    advice.extend(other_programs(analysis));
    advice
}

pub fn advice_for_this_machine(analysis: &Analysis<'_>) -> Vec<Advice> {
    let mut advice = Vec::from_iter(in_force(analysis));
    advice.extend(analysis.cure.as_ref().map(|cure| cure_advice(cure, analysis)));
    advice.extend(uncured(analysis));
    advice.extend(file_advice(analysis));
    advice
}

fn in_force(analysis: &Analysis<'_>) -> Option<Advice> {
    let has_large_window = analysis.verdicts.large_copy.is_affected();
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
        _ => is_slow(analysis.verdicts.on(*topic)),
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
    if is_slow(&analysis.verdicts.libc) && small.is_none() {
        advice.push(no_cure("memcpy", &slow_distances(&analysis.verdicts.cpu)));
    }
    let large_copy = &analysis.verdicts.large_copy;
    if is_slow(large_copy) && large.is_none() && !analysis.in_force.non_temporal {
        advice.push(no_cure("the large copies", large_copy.windows()));
    }
    advice
}

/// For a CPU whose window this machine's own `memcpy` avoids as it was shipped.
fn other_programs(analysis: &Analysis<'_>) -> Option<Advice> {
    let Verdicts { cpu, libc, .. } = &analysis.verdicts;
    let is_avoided = libc.status == Status::NotAffected && !analysis.has_cure_in_force();
    (cpu.is_affected() && is_avoided).then(|| {
        let text = "This machine's memcpy needs no cure for the window of rep movsb. For programs \
                    that bring another libc, run offsetbench in their container.";
        (text.to_owned() + &in_your_own_code(&slow_distances(cpu))).into()
    })
}

/// Whether the run tells its reader of a slowdown there, a mild one included.
fn is_slow(verdict: &Verdict) -> bool {
    verdict.is_affected() || verdict.is_mild()
}

/// A verdict's windows and shoulders, with those that touch made one.
fn slow_distances(verdict: &Verdict) -> Vec<Window> {
    let mut ranges = verdict.windows().to_vec();
    ranges.extend(verdict.shoulders().iter().map(|shoulder| shoulder.distances));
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

fn cure_advice(cure: &Cure, analysis: &Analysis<'_>) -> Advice {
    let mut rows = Vec::new();
    for rates in cure.small.iter().chain(&cure.large) {
        let row = |place: &str, before: Rate, after: Rate| {
            let label = Cell::text(format!("{}, {place} the window", rates.size));
            vec![label, Cell::number(Some(before)), Cell::number(Some(after))]
        };
        rows.push(row("inside", rates.inside_before, rates.inside_after));
        rows.push(row("outside", rates.outside_before, rates.outside_after));
    }
    let cured = match (cure.small, cure.large) {
        (Some(_), Some(_)) => "both of memcpy's windows",
        (None, Some(_)) => "the large copies",
        (_, None) => "memcpy",
    };
    Advice {
        text: format!("This cured {cured} here, {}:", price(cure, analysis)),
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

/// Linux makes these copies itself, so no setting helps, and the cure is to move the buffer.
fn file_advice(analysis: &Analysis<'_>) -> Option<Advice> {
    let (read, write) = (&analysis.verdicts.kernel, &analysis.write);
    let in_hex =
        |first: Distance, last: Distance| format!("{:#x}..{:#x}", first.index(), last.index());
    let mut places = Vec::new();
    if is_slow(read) {
        // The buffer is the destination, so its offset is the distance.
        let offsets =
            slow_distances(read).into_iter().map(|slow| in_hex(slow.first(), slow.last()));
        places.push(format!("{} for read()", join(offsets)));
    }
    if is_slow(write) {
        // The buffer is the source, so its offset is minus the distance.
        let minus = |distance: Distance| Distance::wrapping(-(distance.index() as i64));
        let mirrored = |slow: Window| in_hex(minus(slow.last()), minus(slow.first()));
        let offsets = slow_distances(write).into_iter().map(mirrored);
        places.push(format!("{} for write()", join(offsets)));
    }
    if places.is_empty() {
        return None;
    }
    let mut text = format!(
        "With a page-aligned file offset, do not start a buffer at these offsets in its page: {}.",
        places.join(", and ")
    );
    if let Some(offset) = analysis.report.system.malloc_offset.filter(|_| is_slow(read))
        && let Some(slowdown) = read_slowdown(analysis, offset).filter(|&by| by > CLEAN_UP_TO)
    {
        let slowdown = rounded_slowdown(slowdown, 1);
        text += &format!(" At malloc's {:#x}, read() is {slowdown:.1}x slower.", offset.index());
    }
    Some(text.into())
}

/// The worse of what the sweep and the large `read()` measured at this offset. A large read can be
/// slow past the edge of the sweep's window.
fn read_slowdown(analysis: &Analysis<'_>, offset: Distance) -> Option<f64> {
    let sweep = analysis.kernel_sweep.as_ref()?;
    let swept = sweep.reading.usual.over(sweep.rates[offset.index()]);
    let large_reads = analysis.report.points.iter().filter(|point| {
        point.suite == Suite::OFFSET_READ
            && point.routine == Routine::READ
            && point.variant.is_none()
    });
    let Some(here) = large_reads.clone().find(|point| point.distance == Some(offset)) else {
        return Some(swept);
    };
    let fastest = large_reads.filter(|point| point.size == here.size).map(Point::rate).max()?;
    Some(swept.max(fastest.over(here.rate())))
}
