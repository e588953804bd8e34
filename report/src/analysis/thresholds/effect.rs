//! What a change of thresholds would do, by the speeds that a run measured.

use std::collections::BTreeMap;

use super::crossovers::{CrossoverStep, Crossovers};
use crate::glibc::{Strategy, Way};
use crate::names::Variant;
use crate::statistics::median_of;
use crate::thresholds::ThresholdKind;
use crate::trial::Function;
use crate::units::Size;

/// What a change does to the sizes that it moves to another way of copying.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effect {
    pub(crate) typical_gain: f64,
    pub(crate) worst_loss: f64,
}

/// The measured speeds of one function's two challengers.
#[derive(Clone, Copy)]
pub(crate) struct Speeds<'a> {
    function: Function,
    rep: &'a [CrossoverStep],
    non_temporal: &'a [CrossoverStep],
}

impl<'a> Speeds<'a> {
    /// Of the function to which `kind` belongs.
    pub(crate) fn behind(kind: ThresholdKind, crossovers: &'a Crossovers) -> Self {
        let (function, rep, non_temporal) = match kind {
            ThresholdKind::RepMovsb | ThresholdKind::RepMovsbStop | ThresholdKind::NonTemporal => {
                (Function::Memcpy, ThresholdKind::RepMovsb, ThresholdKind::NonTemporal)
            }
            ThresholdKind::RepStosb | ThresholdKind::MemsetNonTemporal => {
                (Function::Memset, ThresholdKind::RepStosb, ThresholdKind::MemsetNonTemporal)
            }
        };
        Self { function, rep: crossovers.curve(rep), non_temporal: crossovers.curve(non_temporal) }
    }

    /// `None` when the change moves no size that was measured.
    pub(crate) fn effect(self, before: Strategy, after: Strategy) -> Option<Effect> {
        let steps = self.non_temporal.iter().chain(self.rep);
        let by_size: BTreeMap<_, _> = steps.map(|step| (step.size, step)).collect();
        let mut gains = Vec::new();
        for (size, step) in by_size {
            let (old_way, new_way) =
                (before.way(self.function, size), after.way(self.function, size));
            if old_way == new_way {
                continue;
            }
            for condition in step.by_condition.keys() {
                let old = self.speed(old_way, size, condition);
                let new = self.speed(new_way, size, condition);
                gains.extend(old.zip(new).map(|(old, new)| new / old));
            }
        }
        let worst_loss = gains.iter().map(|gain| 1.0 / gain).fold(1.0, f64::max);
        Some(Effect { typical_gain: median_of(gains)?, worst_loss })
    }

    /// Over the vector loop's.
    fn speed(self, way: Way, size: Size, condition: &Variant) -> Option<f64> {
        let curve = match way {
            Way::Vector => return Some(1.0),
            Way::Rep => self.rep,
            Way::NonTemporal => self.non_temporal,
        };
        let index = curve.binary_search_by_key(&size, |step| step.size).ok()?;
        curve[index].by_condition.get(condition).copied()
    }
}
