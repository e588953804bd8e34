//! The runs as a reader saw them, so that they can cite a page that has changed since.

use std::borrow::Cow;

use jiff::civil::Date;
use uuid::Uuid;

use super::index::Index;
use super::run::Run;

/// The runs behind a snapshot.
pub(crate) struct CitedRuns {
    /// Sorted, so that their order tells nothing.
    pub(crate) ids: Vec<Uuid>,
    /// The `seq` of each.
    pub(crate) numbers: Vec<i64>,
}

impl Index {
    /// The `seq` of the newest run, or 0 on an empty site.
    pub(crate) fn last_upload(&self) -> i64 {
        self.uploads().next().map_or(0, |run| run.seq)
    }

    /// Returns the index without those of a page's runs that came after `last_upload`, and the runs
    /// that the page then rests on. Nothing is left out if such a run came before `stale_before`,
    /// because the page that the reader saw is then too old to cite.
    pub(crate) fn as_cited(
        &self,
        is_on_page: impl Fn(&Run) -> bool,
        last_upload: Option<i64>,
        stale_before: Date,
    ) -> (Cow<'_, Self>, CitedRuns) {
        let own = self.uploads().filter(|run| is_on_page(run));
        let (mut later, mut shown): (Vec<_>, Vec<_>) =
            own.partition(|run| last_upload.is_some_and(|last| run.seq > last));
        if later.iter().any(|run| run.uploaded_on < stale_before) {
            shown.append(&mut later);
        }
        let mut index = Cow::Borrowed(self);
        if !later.is_empty() {
            index.to_mut().replace(&Vec::from_iter(later.iter().map(|run| run.id)), Vec::new());
        }
        shown.sort_unstable_by_key(|run| run.id);
        let (ids, numbers) = shown.iter().map(|run| (run.id, run.seq)).unzip();
        (index, CitedRuns { ids, numbers })
    }
}
