//! What a run says about glibc's thresholds, in the little room that the index has for it.

use std::collections::HashMap;

use offsetbench_report::{
    Size, SizeRange, ThresholdAdvice, ThresholdKind, ThresholdReason, Thresholds,
};

/// Where a threshold is and where it should be. Many runs say exactly the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Placing {
    pub(super) current: Option<Size>,
    pub(super) measured: Option<SizeRange>,
    pub(super) advice: ThresholdAdvice,
    pub(super) reason: ThresholdReason,
    pub(super) suggested: Option<Size>,
}

/// Stands for a placing: see [`Placings::get`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PlacingId(u32);

/// One run's word on one threshold.
#[derive(Clone, Copy)]
pub(super) struct Opinion<'a> {
    pub(super) id: PlacingId,
    pub(super) placing: &'a Placing,
    pub(super) gain: Option<f32>,
    pub(super) loss: Option<f32>,
}

/// In the order of [`ThresholdKind::ALL`].
#[derive(Clone)]
pub(in crate::cohort) struct RunThresholds([Packed; ThresholdKind::ALL.len()]);

#[derive(Clone, Copy)]
struct Packed {
    placing: PlacingId,
    /// In hundredths, as is `loss`. Zero stands for none.
    gain: u16,
    loss: u16,
}

#[derive(Clone, Default)]
pub(in crate::cohort) struct Placings {
    all: Vec<Placing>,
    ids: HashMap<Placing, PlacingId>,
}

impl Placings {
    /// `None` for a run that measured no crossover.
    pub(in crate::cohort) fn pack(&mut self, thresholds: &Thresholds) -> Option<RunThresholds> {
        let hundredths = |ratio: Option<f64>| (100.0 * ratio.unwrap_or_default()).round() as u16;
        let pack_one = |kind| {
            let threshold = thresholds.get(kind);
            let placing = self.intern(Placing {
                current: threshold.current,
                measured: threshold.measured,
                advice: threshold.advice,
                reason: threshold.reason,
                suggested: threshold.suggested,
            });
            Packed { placing, gain: hundredths(threshold.gain), loss: hundredths(threshold.loss) }
        };
        thresholds.is_measured().then(|| RunThresholds(ThresholdKind::ALL.map(pack_one)))
    }

    /// `None` if the run did not measure this threshold.
    pub(super) fn opinion(
        &self,
        run: &RunThresholds,
        wanted: ThresholdKind,
    ) -> Option<Opinion<'_>> {
        let RunThresholds(all) = run;
        let packed = all[ThresholdKind::ALL.iter().position(|&kind| kind == wanted)?];
        let ratio = |hundredths: u16| (hundredths > 0).then(|| f32::from(hundredths) / 100.0);
        let (id, placing) = (packed.placing, self.get(packed.placing));
        let opinion = Opinion { id, placing, gain: ratio(packed.gain), loss: ratio(packed.loss) };
        (placing.reason != ThresholdReason::NotMeasured).then_some(opinion)
    }

    pub(super) fn get(&self, PlacingId(position): PlacingId) -> &Placing {
        &self.all[position as usize]
    }

    fn intern(&mut self, placing: Placing) -> PlacingId {
        *self.ids.entry(placing).or_insert_with(|| {
            self.all.push(placing);
            PlacingId(self.all.len() as u32 - 1)
        })
    }
}
