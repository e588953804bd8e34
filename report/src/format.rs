//! Format 1. Fields may be added, as optional ones; none may change or go.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::facts::{CpuFacts, SystemFacts};
use crate::names::{Routine, Suite, Variant};
use crate::statistics::undisturbed;
use crate::text::Text;
use crate::trial::Trial;
use crate::tuning::TuningLine;
use crate::units::{Distance, Rate, Size};

pub const FORMAT: u32 = 1;
/// Rises when figures stop being comparable with earlier ones.
pub const METHOD: u32 = 1;

/// What one execution of the client measured. Read one with [`Report::from_json`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Report {
    pub format: u32,
    pub id: Uuid,
    #[cfg_attr(feature = "openapi", schema(value_type = String, format = Date))]
    pub measured_on: Date,
    pub client: ClientInfo,
    pub cpu: CpuFacts,
    #[serde(default)]
    pub system: SystemFacts,
    #[serde(default)]
    pub sweeps: Vec<Sweep>,
    #[serde(default)]
    pub points: Vec<Point>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub counters: Vec<Counter>,
    #[serde(default)]
    pub skipped: Vec<Skipped>,
    /// The tunables under which the `under_tuning` points were measured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tuning: Option<TuningLine>,
    /// What `offsetbench trial` timed. Other runs have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trial: Option<Trial>,
}

impl Report {
    /// A report with no measurements yet.
    pub fn new(id: Uuid, measured_on: Date, client_version: &str, cpu: CpuFacts) -> Self {
        Self {
            format: FORMAT,
            id,
            measured_on,
            client: ClientInfo { version: Text::lossy(client_version), method: METHOD },
            cpu,
            system: SystemFacts::default(),
            sweeps: Vec::new(),
            points: Vec::new(),
            counters: Vec::new(),
            skipped: Vec::new(),
            tuning: None,
            trial: None,
        }
    }

    /// Compact JSON.
    pub fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("a report has only string keys")
    }

    /// Removes whatever could identify the machine. Both the client and the server call this.
    pub fn scrub(&mut self) {
        self.cpu.scrub();
        self.system.scrub();
    }

    /// Whether the run took few rungs of the ladder, so that its sizes and curves are incomplete.
    pub fn is_quick(&self) -> bool {
        self.skipped.iter().any(|skip| skip.routine == Some(Routine::FULL_LADDER))
    }

    /// The sweeps of `routine` from a page-aligned source, without a variant.
    pub fn sweeps_of(&self, routine: Routine) -> impl Iterator<Item = &Sweep> {
        self.sweeps.iter().filter(move |sweep| {
            sweep.routine == routine
                && sweep.variant.is_none()
                && sweep.src_offset.is_none_or(|offset| offset == Distance::ZERO)
                && (sweep.suite == Suite::MEMCPY || sweep.suite == Suite::OFFSET_READ)
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ClientInfo {
    pub version: Text,
    pub method: u32,
}

/// One routine and size at all 4096 distances.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Sweep {
    pub suite: Suite,
    pub routine: Routine,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant: Option<Variant>,
    pub size: Option<Size>,
    pub src_offset: Option<Distance>,
    /// Indexed by distance.
    pub mb_per_s: Vec<Rate>,
}

impl Sweep {
    /// A sweep from a page-aligned source.
    pub fn new(suite: Suite, routine: Routine, size: Size, mb_per_s: Vec<Rate>) -> Self {
        let src_offset = Some(Distance::ZERO);
        Self { suite, routine, variant: None, size: Some(size), src_offset, mb_per_s }
    }
}

/// One routine, size and distance, with all its samples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Point {
    pub suite: Suite,
    pub routine: Routine,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant: Option<Variant>,
    pub size: Option<Size>,
    pub src_offset: Option<Distance>,
    pub distance: Option<Distance>,
    /// One rate a sample.
    pub mb_per_s: Vec<Rate>,
}

impl Point {
    /// A point to which no size, offset or distance applies yet.
    pub fn new(suite: Suite, routine: Routine, mb_per_s: Vec<Rate>) -> Self {
        Self {
            suite,
            routine,
            variant: None,
            size: None,
            src_offset: None,
            distance: None,
            mb_per_s,
        }
    }

    /// Whether it is one of the crossovers' points for `condition`.
    pub fn is_under(&self, condition: &Variant) -> bool {
        self.variant.as_ref().is_some_and(|variant| variant.is_condition(condition))
    }

    /// The one rate that stands for the samples.
    pub fn rate(&self) -> Rate {
        undisturbed(&mut self.mb_per_s.clone()).unwrap_or(Rate(1))
    }
}

/// A count of hardware or kernel events during one copy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Counter {
    pub suite: Suite,
    pub routine: Routine,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant: Option<Variant>,
    pub size: Option<Size>,
    pub distance: Option<Distance>,
    pub event: Text,
    pub count: Option<u64>,
    /// Why there is no count.
    pub unavailable: Option<Text>,
}

impl Counter {
    /// The count of `event` during the copy that `point` describes, or why there is none.
    pub fn new(point: &Point, event: &str, count: Result<u64, String>) -> Self {
        Self {
            suite: point.suite.clone(),
            routine: point.routine.clone(),
            variant: point.variant.clone(),
            size: point.size,
            distance: point.distance,
            event: Text::lossy(event),
            unavailable: count.as_ref().err().map(|reason| Text::lossy(reason)),
            count: count.ok(),
        }
    }
}

/// Something that the run left out, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Skipped {
    pub suite: Suite,
    /// Null when it concerns the whole suite.
    pub routine: Option<Routine>,
    pub reason: Text,
}

impl Skipped {
    pub fn new(suite: Suite, routine: Option<Routine>, reason: &str) -> Self {
        Self { suite, routine, reason: Text::lossy(reason) }
    }
}
