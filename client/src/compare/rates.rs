//! The points whose rates differ between the runs before and those after.
//!
//! One idle machine's rates move by up to 2x between runs, and a single point's by 3x, so a rate
//! alone proves little. A smaller change can be told where neighbouring sizes agree, where our own
//! vector loop, timed in turn with them, shows how the machine itself moved, and where several runs
//! a side show how far each point moves by chance.

use std::collections::BTreeMap;

use offsetbench_report::statistics::{median, median_of};
use offsetbench_report::{Distance, Point, Rate, Report, Routine, Size, SizeRange, Suite, Variant};

use super::spread::Sides;

/// With too few runs to show a spread: how far one point must move, both by itself and against the machine's
/// drift.
pub(super) const LONE_MARGIN: f64 = 4.0;
/// The same for each of several neighbouring sizes that have a control.
pub(super) const STRETCH_MARGIN: f64 = 2.0;
/// With enough runs: the least spread that is believed, since a few runs can agree by luck.
pub(super) const LEAST_SPREAD: f64 = 1.05;
/// How many spreads one point must move, with no neighbour to bear it out.
const LONE_SPREADS: i32 = 4;
/// How far the median of all points must move.
const OVERALL_MARGIN: f64 = 3.0;
/// How far the median of our own loops may move on a steady machine.
const STEADY_MARGIN: f64 = 1.15;

/// No patch to libc or Linux can change these.
const OWN_LOOPS: [Routine; 10] = [
    Routine::VECTOR,
    Routine::MOVQ_LOOP,
    Routine::REP_MOVSB,
    Routine::REP_MOVSQ,
    Routine::NON_TEMPORAL,
    Routine::NON_TEMPORAL_2_PAGES,
    Routine::NON_TEMPORAL_4_PAGES,
    Routine::VECTOR_FILL,
    Routine::REP_STOSB,
    Routine::NON_TEMPORAL_FILL,
];

/// The points that differ in nothing but their size.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PointSeries<'a> {
    pub(super) suite: &'a Suite,
    pub(super) routine: &'a Routine,
    pub(super) variant: Option<&'a Variant>,
    pub(super) src_offset: Option<Distance>,
    pub(super) distance: Option<Distance>,
}

/// Neighbouring sizes of one series that all moved the same way.
pub(super) struct RateChange<'a> {
    pub(super) series: PointSeries<'a>,
    pub(super) sizes: Option<SizeRange>,
    /// At the size whose change is the median.
    pub(super) before: Rate,
    pub(super) after: Rate,
}

pub(super) struct RateComparison<'a> {
    pub(super) compared: usize,
    /// The largest first.
    pub(super) changes: Vec<RateChange<'a>>,
    /// How much faster the median point became, if that is beyond noise.
    pub(super) overall: Option<f64>,
    /// Whether our own loops kept their rates.
    pub(super) is_steady: bool,
}

/// One point in every run of both sides.
struct Compared<'a> {
    size: Option<Size>,
    before: Vec<&'a Point>,
    after: Vec<&'a Point>,
}

#[derive(Clone, Copy, PartialEq)]
enum Shift {
    Faster,
    Slower,
    WithinNoise,
}

struct Judged<'a> {
    point: &'a Compared<'a>,
    shift: Shift,
    /// Whether it moved so far that it needs no neighbour to agree.
    stands_alone: bool,
}

type BySeries<'a> = BTreeMap<PointSeries<'a>, BTreeMap<Option<Size>, Compared<'a>>>;

impl<'a> PointSeries<'a> {
    fn of(point: &'a Point) -> Self {
        let Point { suite, routine, variant, src_offset, distance, .. } = point;
        Self {
            suite,
            routine,
            // This mark only says which verdict a slow rung belongs to.
            variant: variant.as_ref().filter(|&variant| *variant != Variant::PAST_THRESHOLD),
            src_offset: *src_offset,
            distance: *distance,
        }
    }

    fn is_own_loop(&self) -> bool {
        OWN_LOOPS.contains(self.routine)
    }
}

impl Compared<'_> {
    fn speed_up(&self) -> f64 {
        median_rate(&self.after).over(median_rate(&self.before))
    }

    /// Each run's rate, over that of the `control` in the same run if there is one.
    fn sides(&self, control: Option<&Self>) -> Option<Sides> {
        let figures = |points: &[&Point], controls: Option<&Vec<&Point>>| -> Vec<f64> {
            let control = |run: usize| controls.map_or(Rate(1), |controls| controls[run].rate());
            points.iter().enumerate().map(|(run, point)| point.rate().over(control(run))).collect()
        };
        Sides::of(
            figures(&self.before, control.map(|control| &control.before)),
            figures(&self.after, control.map(|control| &control.after)),
        )
    }

    /// Interference only slows a sample. So the test is whether the slower side's best sample
    /// reaches the faster side's median.
    fn samples_overlap(&self) -> bool {
        let samples = |points: &[&Point]| -> Vec<Rate> {
            points.iter().flat_map(|point| point.mb_per_s.iter().copied()).collect()
        };
        let (before, after) = (samples(&self.before), samples(&self.after));
        let (slower, mut faster) =
            if self.speed_up() > 1.0 { (before, after) } else { (after, before) };
        slower.into_iter().max() >= median(&mut faster)
    }
}

fn median_rate(points: &[&Point]) -> Rate {
    median(&mut Vec::from_iter(points.iter().map(|point| point.rate()))).unwrap_or(Rate(1))
}

impl RateChange<'_> {
    /// At least 1, whichever way the rate went.
    pub(super) fn factor(&self) -> f64 {
        self.after.over(self.before).max(self.before.over(self.after))
    }
}

impl Shift {
    fn of(speed_up: f64, margin: f64) -> Self {
        if speed_up >= margin {
            Self::Faster
        } else if speed_up <= 1.0 / margin {
            Self::Slower
        } else {
            Self::WithinNoise
        }
    }

    fn if_also(self, other: Self) -> Self {
        if self == other { self } else { Self::WithinNoise }
    }
}

pub(super) fn compare<'a>(before: &'a [Report], after: &'a [Report]) -> RateComparison<'a> {
    let all = in_every_run(before, after);
    let median_speed_up = |is_wanted: fn(&PointSeries) -> bool| {
        let wanted = all.iter().filter(|(series, _)| is_wanted(series));
        median_of(wanted.flat_map(|(_, by_size)| by_size.values()).map(Compared::speed_up))
    };
    let overall = median_speed_up(|_| true).unwrap_or(1.0);
    let own_loops = median_speed_up(|series| series.is_own_loop()).unwrap_or(1.0);

    let mut changes = Vec::new();
    for (series, by_size) in &all {
        let points: Vec<_> =
            by_size.values().map(|point| (point, control_of(*series, point.size, &all))).collect();
        let judged = judge_by_spread(&points).unwrap_or_else(|| {
            points
                .iter()
                .map(|&(point, control)| judge_by_margin(point, control, overall))
                .collect()
        });
        for stretch in judged.chunk_by(|ours, theirs| ours.shift == theirs.shift) {
            if is_beyond_noise(stretch) {
                changes
                    .extend(change(*series, stretch.iter().map(|judged| judged.point).collect()));
            }
        }
    }
    changes.sort_by(|a, b| b.factor().total_cmp(&a.factor()));
    RateComparison {
        compared: all.values().map(BTreeMap::len).sum(),
        overall: (Shift::of(overall, OVERALL_MARGIN) != Shift::WithinNoise).then_some(overall),
        is_steady: Shift::of(own_loops, STEADY_MARGIN) == Shift::WithinNoise
            && !changes.iter().any(|change| change.series.is_own_loop()),
        changes,
    }
}

fn in_every_run<'a>(before: &'a [Report], after: &'a [Report]) -> BySeries<'a> {
    let index = |report: &'a Report| -> BTreeMap<_, _> {
        report.points.iter().map(|point| ((PointSeries::of(point), point.size), point)).collect()
    };
    let [before, after] = [before, after].map(|side| Vec::from_iter(side.iter().map(index)));
    let mut all = BySeries::new();
    for key @ &(series, size) in before.iter().take(1).flat_map(BTreeMap::keys) {
        let in_each = |side: &[BTreeMap<_, &'a Point>]| -> Option<Vec<_>> {
            side.iter().map(|run| run.get(key).copied()).collect()
        };
        if let (Some(before), Some(after)) = (in_each(&before), in_each(&after)) {
            all.entry(series).or_default().insert(size, Compared { size, before, after });
        }
    }
    all
}

/// The vector loop at the same size and place.
fn control_of<'a, 'all>(
    series: PointSeries<'a>,
    size: Option<Size>,
    all: &'all BySeries<'a>,
) -> Option<&'all Compared<'a>> {
    static CONTROLS: [Routine; 2] = [Routine::VECTOR, Routine::VECTOR_FILL];
    // These run in processes of their own, whose speed the vector loop does not follow.
    let elsewhere = [Routine::LIBC_MOVSB, Routine::LIBC_VECTOR];
    if CONTROLS.contains(series.routine) || elsewhere.contains(series.routine) {
        return None;
    }
    CONTROLS.iter().find_map(|routine| all.get(&PointSeries { routine, ..series })?.get(&size))
}

/// For one series' points and their controls. `None` unless each side has enough runs.
fn judge_by_spread<'a>(
    points: &[(&'a Compared<'a>, Option<&Compared<'_>>)],
) -> Option<Vec<Judged<'a>>> {
    let sides: Vec<_> =
        points.iter().map(|&(point, control)| point.sides(control)).collect::<Option<_>>()?;
    // A few runs can agree at one size by luck, but hardly at most sizes.
    let usual_spread = median_of(sides.iter().map(Sides::spread))?.max(LEAST_SPREAD);
    let judge = |(&(point, _), sides): (&(&'a Compared<'a>, _), &Sides)| {
        let spread = sides.spread().max(usual_spread);
        let by_itself = Shift::of(point.speed_up(), LEAST_SPREAD);
        let lone_margin = spread.powi(LONE_SPREADS).clamp(STRETCH_MARGIN, LONE_MARGIN);
        Judged {
            point,
            shift: Shift::of(sides.gap(), spread).if_also(by_itself),
            stands_alone: Shift::of(sides.gap(), lone_margin) != Shift::WithinNoise,
        }
    };
    Some(points.iter().zip(&sides).map(judge).collect())
}

fn judge_by_margin<'a>(
    point: &'a Compared<'a>,
    control: Option<&Compared<'_>>,
    overall: f64,
) -> Judged<'a> {
    let drift = control.map_or(overall, Compared::speed_up);
    let shift_beyond = |margin| {
        let against_drift = Shift::of(point.speed_up() / drift, margin);
        let shift = Shift::of(point.speed_up(), margin).if_also(against_drift);
        if point.samples_overlap() { Shift::WithinNoise } else { shift }
    };
    Judged {
        point,
        shift: shift_beyond(if control.is_some() { STRETCH_MARGIN } else { LONE_MARGIN }),
        stands_alone: shift_beyond(LONE_MARGIN) != Shift::WithinNoise,
    }
}

/// For neighbouring sizes that all have the same shift.
fn is_beyond_noise(stretch: &[Judged]) -> bool {
    match stretch {
        [] => false,
        [first, ..] if first.shift == Shift::WithinNoise => false,
        [only] => only.stands_alone,
        _ => true,
    }
}

/// `points` are in order of size.
fn change<'a>(series: PointSeries<'a>, mut points: Vec<&Compared>) -> Option<RateChange<'a>> {
    let ends = points.first()?.size.zip(points.last()?.size);
    points.sort_by(|a, b| a.speed_up().total_cmp(&b.speed_up()));
    let typical = points[points.len() / 2];
    Some(RateChange {
        series,
        sizes: ends.map(|(first, last)| SizeRange::new(first, last)),
        before: median_rate(&typical.before),
        after: median_rate(&typical.after),
    })
}
