//! Answers what is typed or pasted, for the page and for the API. The text is neither stored nor
//! logged.

use std::sync::{Arc, Mutex};

use offsetbench_report::cpu::{Paste, Pasted};

use super::answer::{LookupAnswer, look_up, with_other_cpus};
use super::sightings::Sightings;
use crate::catalog::{Catalog, Generation};
use crate::db::DbError;

pub(crate) enum LookupOutcome {
    /// The text gives the whole signature, as the CPU reported it.
    Identified(Pasted),
    Inferred(LookupAnswer),
}

/// Keeps what takes a pass over the whole index, until the index changes.
#[derive(Default)]
pub(crate) struct Lookups {
    latest: Arc<Mutex<Option<Arc<Kept>>>>,
}

struct Kept {
    generation: Generation,
    sightings: Sightings,
}

impl Lookups {
    pub(crate) async fn answer(
        &self,
        catalog: &Catalog,
        paste: Paste,
    ) -> Result<LookupOutcome, DbError> {
        if let Ok(pasted) = paste.identified {
            let signature = pasted.signature;
            let several = catalog.read(move |_| with_other_cpus(signature, &paste.text)).await;
            return Ok(several.map_or(LookupOutcome::Identified(pasted), LookupOutcome::Inferred));
        }
        let (generation, latest) = (catalog.sync().await?, self.latest.clone());
        let answer = catalog.read(move |index| {
            let last = latest.lock().expect("no holder panics").clone();
            let kept = last.filter(|last| last.generation >= generation).unwrap_or_else(|| {
                let steppings = index.ranked_steppings().into_iter().collect();
                let fresh = Arc::new(Kept { generation, sightings: Sightings { steppings } });
                *latest.lock().expect("no holder panics") = Some(fresh.clone());
                fresh
            });
            look_up(&paste, &kept.sightings)
        });
        Ok(LookupOutcome::Inferred(answer.await))
    }
}
