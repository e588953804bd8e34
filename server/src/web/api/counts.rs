//! A cohort's counts as the API gives them. Scripts depend on these names, so they are kept apart
//! from the types that counting uses.

use std::collections::BTreeMap;

use offsetbench_report::Topic;
use offsetbench_report::cpu::Platform;
use serde::Serialize;
use utoipa::ToSchema;

use crate::cohort::{
    Case, CohortCounts, Count, Dependence, Fact, Identity, Record, Share, SharedExtent, Subject,
};
use crate::document::Statement;

/// Uploads choose their windows, steppings and microcodes, so each list needs a bound.
const MOST_LISTED: usize = 100;

/// Bare metal and virtual machines are never pooled.
#[derive(Serialize, ToSchema)]
#[schema(as = Tallies)]
pub(super) struct Platforms {
    bare_metal: OnPlatform,
    r#virtual: OnPlatform,
    /// The facts under whose values a verdict differs. The counts above hide these.
    depends_on: Vec<Contrast>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Tally)]
pub(super) struct OnPlatform {
    machines: usize,
    networks: usize,
    runs: usize,
    /// By the verdict's key, as in a run's summary.
    verdicts: BTreeMap<String, VerdictCount>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Count)]
struct VerdictCount {
    /// `affected`, `not_affected`, `mixed`, `inconclusive` or `not_measured`.
    status: &'static str,
    /// `mild` where that is the commonest vote. The status is then `inconclusive`.
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<&'static str>,
    /// `confirmed` or `provisional`.
    confidence: &'static str,
    /// The fact that says more of the cohort than its status does, such as `microcode`.
    depends_on: Option<&'static str>,
    /// As on the page, for people to read, such as `affected, 17x (1 machine, unconfirmed)`.
    headline: String,
    /// Machines whose last conclusive or mild run says so.
    affected: usize,
    not_affected: usize,
    mild: usize,
    /// The three together.
    machines: usize,
    /// The networks that those machines are on.
    networks: usize,
    /// Machines whose latest answer was inconclusive. An earlier run may still count for them.
    inconclusive: usize,
    /// The median over the networks that vote `affected`, or in a mild cohort `mild`.
    slowdown: Option<f32>,
    /// The 10th and 90th percentile over the same networks.
    #[schema(value_type = Option<Vec<f32>>)]
    spread: Option<[f32; 2]>,
    /// The first of `extents`, unless the status is `not_affected`.
    extent: Option<String>,
    /// The windows, or libc's sizes, of the affected machines, or in a mild cohort of the mild
    /// ones. Those with most networks come first; at most 100.
    extents: Vec<ExtentCount>,
    /// Likewise the shoulders beside their windows.
    shoulders: Vec<ShoulderCount>,
    /// For a libc build, its standing on each stepping, the worst first; at most 100.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    steppings: Vec<OnStepping>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Extent)]
struct ExtentCount {
    /// Such as `1..31`.
    extent: String,
    machines: usize,
    networks: usize,
    /// The slugs of their steppings.
    cpus: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct ShoulderCount {
    /// Such as `16..31`.
    extent: String,
    /// The median over the networks.
    slowdown: Option<f32>,
    machines: usize,
    networks: usize,
}

#[derive(Serialize, ToSchema)]
struct OnStepping {
    slug: String,
    #[serde(flatten)]
    count: PartCount,
}

#[derive(Serialize, ToSchema)]
struct UnderValue {
    value: String,
    #[serde(flatten)]
    count: PartCount,
}

/// The same fields as in a whole count.
#[derive(Serialize, ToSchema)]
struct PartCount {
    status: &'static str,
    confidence: &'static str,
    slowdown: Option<f32>,
    affected: usize,
    mild: usize,
    machines: usize,
    networks: usize,
}

#[derive(Serialize, ToSchema)]
struct Contrast {
    /// `microcode`, `flags` or `libc`, as in a page's `?by=`.
    by: &'static str,
    platform: &'static str,
    verdict: &'static str,
    /// `confirmed` once two cases that differ both are.
    confidence: &'static str,
    affected_with: Vec<String>,
    not_affected_with: Vec<String>,
    /// The count under each value, also where only the slowdown differs; at most 100.
    cases: Vec<UnderValue>,
}

impl From<&CohortCounts> for Platforms {
    fn from(cohort: &CohortCounts) -> Self {
        let mut depends_on = Vec::new();
        for counts in &cohort.platforms {
            for &topic in Topic::ALL {
                let dependences = counts.count(topic).dependences.iter();
                depends_on.extend(dependences.map(|one| Contrast::of(one, counts.platform, topic)));
            }
        }
        Self {
            bare_metal: OnPlatform::of(cohort, Platform::BareMetal, &Subject::Matrix),
            r#virtual: OnPlatform::of(cohort, Platform::Virtual, &Subject::Matrix),
            depends_on,
        }
    }
}

impl OnPlatform {
    /// With the verdicts that `page` shows.
    pub(super) fn of(cohort: &CohortCounts, platform: Platform, page: &Subject) -> Self {
        let (counts, none) = (cohort.on(platform), Count::default());
        let verdict = |topic: Topic| {
            let count = counts.map_or(&none, |counts| counts.count(topic));
            (topic.key().to_owned(), VerdictCount::of(count, topic, &cohort.identity))
        };
        let (support, runs) =
            counts.map(|counts| (counts.support, counts.runs)).unwrap_or_default();
        let verdicts = page.topics().into_iter().map(verdict).collect();
        Self { machines: support.machines, networks: support.networks, runs, verdicts }
    }
}

impl VerdictCount {
    fn of(count: &Count, topic: Topic, cohort: &Identity) -> Self {
        let record = Record::from(count);
        let steppings = count.steppings.iter().filter(|_| matches!(cohort, Identity::Build { .. }));
        let steppings = steppings.take(MOST_LISTED).map(|(signature, claim)| OnStepping {
            slug: signature.to_string(),
            count: Record::from(claim).into(),
        });
        Self {
            status: record.status,
            cause: record.cause,
            confidence: record.confidence.key(),
            depends_on: record.depends_on.map(Fact::key),
            headline: Statement::of_count(count, topic, cohort).in_brief(),
            affected: record.affected,
            not_affected: record.not_affected,
            mild: record.mild,
            machines: record.counted.machines,
            networks: record.counted.networks,
            inconclusive: count.inconclusive,
            slowdown: record.slowdown.map(|slowdown| slowdown.median),
            spread: record.slowdown.map(|slowdown| [slowdown.low, slowdown.high]),
            extent: record.extent,
            extents: record.extents.into_iter().take(MOST_LISTED).map(ExtentCount::from).collect(),
            shoulders: count.shoulders.iter().take(MOST_LISTED).map(ShoulderCount::from).collect(),
            steppings: steppings.collect(),
        }
    }
}

impl From<Record<'_>> for PartCount {
    fn from(record: Record<'_>) -> Self {
        Self {
            status: record.status,
            confidence: record.confidence.key(),
            slowdown: record.slowdown.map(|slowdown| slowdown.median),
            affected: record.affected,
            mild: record.mild,
            machines: record.counted.machines,
            networks: record.counted.networks,
        }
    }
}

impl From<&SharedExtent> for ExtentCount {
    fn from(extent: &SharedExtent) -> Self {
        Self {
            extent: extent.to_string(),
            machines: extent.support.machines,
            networks: extent.support.networks,
            cpus: extent.steppings.iter().take(MOST_LISTED).map(ToString::to_string).collect(),
        }
    }
}

impl From<&Share<String>> for ShoulderCount {
    fn from(shoulder: &Share<String>) -> Self {
        Self {
            extent: shoulder.value.clone(),
            slowdown: shoulder.figure.map(|slowdown| slowdown.median),
            machines: shoulder.support.machines,
            networks: shoulder.support.networks,
        }
    }
}

impl Contrast {
    fn of(dependence: &Dependence, platform: Platform, topic: Topic) -> Self {
        let under = |case: &Case| UnderValue {
            value: case.value.clone(),
            count: Record::from(&case.claim).into(),
        };
        let cases: Vec<_> = dependence.cases.iter().take(MOST_LISTED).map(under).collect();
        let values_with = |status| {
            let own = cases.iter().filter(|case| case.count.status == status);
            own.map(|case| case.value.clone()).collect()
        };
        Self {
            by: dependence.fact.key(),
            platform: platform.key(),
            verdict: topic.key(),
            confidence: dependence.confidence.key(),
            affected_with: values_with("affected"),
            not_affected_with: values_with("not_affected"),
            cases,
        }
    }
}
