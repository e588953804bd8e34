//! The way that a named glibc takes at each size, and where that is a poor one.

use offsetbench_report::glibc::{Strategy, Way};
use offsetbench_report::trial::Function;
use offsetbench_report::{Size, SizeRange, ThresholdKind};

use super::ranking::TimedSize;

/// What glibc does on some of a CPU's machines. Firmware and the count of threads can change it.
pub(crate) struct Choice {
    pub(crate) machines: usize,
    pub(crate) has_erms: bool,
    /// Each way, with the size above which it is taken. The first starts at 0.
    pub(crate) ways: Vec<(Size, Way)>,
    /// The timed sizes, in ascending order.
    pub(crate) stretches: Vec<Stretch>,
}

/// Adjacent timed sizes at which the same holds.
pub(crate) struct Stretch {
    pub(crate) sizes: SizeRange,
    pub(crate) taken: Way,
    pub(crate) fastest: Vec<Way>,
    pub(crate) fault: Option<Fault>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fault {
    /// The way that glibc takes has a slow window.
    Window,
    /// Another way is clearly faster, by up to this factor.
    Beaten { factor: f32, by: Way },
}

impl Choice {
    /// The sizes at which it is a poor one, with the way that it takes there.
    pub(crate) fn faults(&self) -> Vec<(SizeRange, Way, Fault)> {
        let is_one_window = |one: &Stretch, next: &Stretch| {
            one.fault == Some(Fault::Window) && one.taken == next.taken
        };
        let fault = |joined: &[Stretch]| {
            let (first, last) = (&joined[0], &joined[joined.len() - 1]);
            let sizes = SizeRange::new(first.sizes.first(), last.sizes.last());
            Some((sizes, first.taken, first.fault?))
        };
        self.stretches.chunk_by(is_one_window).filter_map(fault).collect()
    }
}

/// Each way that a glibc takes, with the size above which it does.
pub(super) fn ways(strategy: Strategy, job: Function) -> Vec<(Size, Way)> {
    let thresholds = ThresholdKind::ALL.into_iter().filter_map(|kind| strategy.threshold(kind));
    let mut starts: Vec<_> = thresholds.filter(|size| !size.is_never()).chain([Size(0)]).collect();
    starts.sort_unstable();
    let way_above = |size: Size| (size, strategy.way(job, Size(size.0 + 1)));
    let mut ways: Vec<_> = starts.into_iter().map(way_above).collect();
    ways.dedup_by_key(|(_, way)| *way);
    ways
}

/// `with_window` are the ways that have a slow window on this CPU.
pub(super) fn stretches(
    ways: &[(Size, Way)],
    sizes: &[TimedSize],
    with_window: &[Way],
) -> Vec<Stretch> {
    // glibc's thresholds are exclusive, but a timed size stands for the sizes just above it.
    let taken = |timed: &TimedSize| {
        ways.iter().rfind(|(start, _)| *start <= timed.size).map_or(Way::Vector, |&(_, way)| way)
    };
    let stretch = |alike: &[TimedSize]| {
        let (first, last) = (&alike[0], &alike[alike.len() - 1]);
        let taken = taken(first);
        let fault =
            if with_window.contains(&taken) { Some(Fault::Window) } else { defeat(alike, taken) };
        let sizes = SizeRange::new(first.size, last.size);
        Stretch { sizes, taken, fastest: first.fastest.clone(), fault }
    };
    let are_alike = |one: &TimedSize, next: &TimedSize| {
        taken(one) == taken(next) && one.fastest == next.fastest
    };
    sizes.chunk_by(are_alike).map(stretch).collect()
}

/// The largest lead that one of the fastest ways has over `taken`, unless that is one of them.
fn defeat(sizes: &[TimedSize], taken: Way) -> Option<Fault> {
    let beaten = sizes.iter().filter(|timed| !timed.fastest.contains(&taken));
    let leads = beaten.flat_map(|timed| {
        timed.fastest.iter().filter_map(move |&way| Some((timed.lead(way, taken)?, way)))
    });
    let (factor, by) = leads.max_by(|(one, _), (other, _)| one.total_cmp(other))?;
    Some(Fault::Beaten { factor, by })
}
