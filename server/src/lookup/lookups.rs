//! Answers what is typed or pasted, for the page and for the API. The text is neither stored nor
//! logged.

use std::sync::{Arc, Mutex};

use offsetbench_report::cpu::{Paste, Pasted};

use super::answer::{Answer, look_up, with_other_cpus};
use super::sightings::Sightings;
use crate::catalog::{Catalog, Generation};
use crate::cohort::Index;
use crate::db::DbError;

pub(crate) enum Outcome {
    /// The text gives the whole signature, as the CPU reported it.
    Identified(Pasted),
    Inferred(Answer),
}

/// Keeps what takes a pass over the whole index, until the index changes.
#[derive(Default)]
pub(crate) struct Desk {
    latest: Arc<Mutex<Option<Arc<Kept>>>>,
}

struct Kept {
    generation: Generation,
    sightings: Sightings,
}

impl Desk {
    pub(crate) async fn answer(&self, catalog: &Catalog, paste: Paste) -> Result<Outcome, DbError> {
        if let Ok(pasted) = paste.identified {
            let signature = pasted.signature;
            let several = catalog.read(move |_| with_other_cpus(signature, &paste.text)).await;
            return Ok(several.map_or(Outcome::Identified(pasted), Outcome::Inferred));
        }
        self.read(catalog, move |_, kept| Outcome::Inferred(look_up(&paste, &kept.sightings))).await
    }

    async fn read<T: Send + 'static>(
        &self,
        catalog: &Catalog,
        read: impl FnOnce(&Index, &Kept) -> T + Send + 'static,
    ) -> Result<T, DbError> {
        let generation = catalog.sync().await?;
        let latest = self.latest.clone();
        let work = move |index: &Index| {
            let last = latest.lock().expect("no holder panics").clone();
            let kept = last.filter(|last| last.generation >= generation).unwrap_or_else(|| {
                let fresh = Arc::new(Kept::of(index, generation));
                *latest.lock().expect("no holder panics") = Some(fresh.clone());
                fresh
            });
            read(index, &kept)
        };
        Ok(catalog.read(work).await)
    }
}

impl Kept {
    fn of(index: &Index, generation: Generation) -> Self {
        let steppings = index.ranked_steppings().into_iter().collect();
        Self { generation, sightings: Sightings { steppings } }
    }
}
