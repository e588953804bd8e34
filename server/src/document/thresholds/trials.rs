//! The trials that would settle whether glibc's choice is a poor one.

use std::collections::BTreeMap;

use offsetbench_report::SizeRange;
use offsetbench_report::glibc::{Release, Way};
use offsetbench_report::trial::{Call, Function, Loop, Matchup, SIZES, Side};

use super::words::{cpu_name, fault_name, sizes_name, way_name};
use crate::cohort::{Fault, PooledCpu};
use crate::document::model::{Block, PageLink};
use crate::document::words::listed_up_to;

/// A paragraph names this many places. The pictures have them all.
const MOST_PLACES: usize = 6;

/// Why a trial is worth running.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    /// glibc takes this way, which has a window.
    Window(Way),
    /// This way was clearly faster than glibc's.
    Faster(Way),
}

/// For each trial: why it is offered, its command, and a link to its results.
pub(super) fn offers(cpus: &[PooledCpu], glibc: Release) -> Vec<Block> {
    let mut places = BTreeMap::<(Function, Reason), Vec<(SizeRange, String)>>::new();
    for cpu in cpus {
        for job in &cpu.jobs {
            for (sizes, taken, fault) in job.choices.iter().flat_map(|choice| choice.faults()) {
                let (reason, loss) = match fault {
                    Fault::Window => (Reason::Window(taken), String::new()),
                    Fault::Beaten { by, .. } => {
                        (Reason::Faster(by), format!(", {}", fault_name(fault)))
                    }
                };
                let place = format!("{} ({}{loss})", cpu_name(cpu), sizes_name(sizes));
                places.entry((job.job, reason)).or_default().push((sizes, place));
            }
        }
    }
    let offers = places.into_iter().map(|((job, reason), own)| offer(job, reason, own, glibc));
    offers.flatten().collect()
}

fn offer(
    job: Function,
    reason: Reason,
    places: Vec<(SizeRange, String)>,
    glibc: Release,
) -> [Block; 3] {
    let (ranges, mut places): (Vec<_>, Vec<_>) = places.into_iter().unzip();
    places.dedup();
    let places = listed_up_to(&places, MOST_PLACES);
    let sizes = ranges.iter().fold(ranges[0], |all, own| {
        SizeRange::new(all.first().min(own.first()), all.last().max(own.last()))
    });
    let name = job.name();
    let (text, matchup, sizes) = match reason {
        Reason::Window(Way::NonTemporal) => {
            let Call { matchup, sizes, .. } = Call::one_page();
            let text = format!(
                "The non-temporal loop of glibc {glibc} has a slow window on {places}. This times \
                 it against a loop that copies one page at a time:"
            );
            (text, matchup, sizes)
        }
        Reason::Window(_) => {
            let text = format!(
                "glibc {glibc} uses rep movsb in spite of its window on {places}. On a machine \
                 with that glibc, this times it against a vector loop:"
            );
            (text, against_libc(job, Way::Vector), sizes)
        }
        Reason::Faster(way) => {
            let text = format!(
                "The way that glibc {glibc} takes for {name} lost to the {} way on {places}. On \
                 a machine with that glibc, this shows whether its own {name} does too:",
                way_name(job, way)
            );
            (text, against_libc(job, way), sizes)
        }
    };
    let results = PageLink::new("Its results so far", &format!("/trials/{}", matchup.id()));
    [
        Block::Paragraph(text),
        Block::Command(matchup.command(widened(sizes))),
        Block::Links(vec![results]),
    ]
}

fn against_libc(job: Function, way: Way) -> Matchup {
    let name = match (job, way) {
        (_, Way::Vector) => Loop::Vector,
        (Function::Memcpy, Way::Rep) => Loop::RepMovsb,
        (Function::Memset, Way::Rep) => Loop::RepStosb,
        (_, Way::NonTemporal) => Loop::OnePage,
    };
    Matchup { function: job, old: Side::LIBC, new: Side::Loop { name } }
}

/// Out to the nearest sizes that a trial can time.
fn widened(sizes: SizeRange) -> SizeRange {
    let all = SIZES;
    let first = all.into_iter().rfind(|&size| size <= sizes.first()).unwrap_or(all[0]);
    let last = all.into_iter().find(|&size| size >= sizes.last()).unwrap_or(all[all.len() - 1]);
    SizeRange::new(first, last)
}
