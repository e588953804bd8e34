//! The one transaction in which anything is deleted, hidden or restored.

use uuid::Uuid;

use super::error::{Result, parse_stored};
use super::locks::Tx;
use super::pool::Db;
use super::withdrawals::{Action, Hideable, Moderation, Withdrawals};
use super::{copies, deleting, moderation};

/// No other writer is at work while it lasts.
pub(crate) struct Withdrawing {
    pub(super) tx: Tx,
}

pub(crate) struct Applied {
    /// The deleted runs that were stored.
    pub(crate) erased: Vec<Uuid>,
    pub(crate) moderations: usize,
    /// The runs that those hides and restores reach.
    pub(crate) moderated_runs: Vec<Uuid>,
}

impl Db {
    pub(crate) async fn begin_withdrawing(&self) -> Result<Withdrawing> {
        Ok(Withdrawing { tx: self.begin_alone().await? })
    }
}

impl Withdrawing {
    /// Fails while the site is closed, because the database may then lack some.
    pub(crate) async fn stored(&mut self) -> Result<Withdrawals> {
        let deleted =
            sqlx::query_scalar!("SELECT id FROM deleted_runs WHERE require_withdrawals()");
        let mut stored = Withdrawals::of(deleted.fetch_all(&mut *self.tx).await?, []);
        let moderations = sqlx::query!(
            r#"SELECT action AS "action: Action", kind AS "kind: Hideable", target, fingerprint,
                      to_json(at) #>> '{}' AS "at!"
               FROM moderation_log"#
        );
        for row in moderations.fetch_all(&mut *self.tx).await? {
            stored.add(Moderation {
                action: row.action,
                kind: row.kind,
                id: row.target,
                at: parse_stored(&row.at)?,
                fingerprint: row.fingerprint,
            });
        }
        Ok(stored)
    }

    /// Applies `new`. Each moderation must be later than the stored ones of its subject, which need
    /// not be stored.
    pub(crate) async fn commit(mut self, new: &Withdrawals, reason: &str) -> Result<Applied> {
        // Hides come first, because a machine that is not hidden goes with its last run.
        let mut moderated_runs = Vec::new();
        for one in new.moderations() {
            moderated_runs.extend(moderation::apply(&mut self.tx, one, reason).await?);
        }
        if !moderated_runs.is_empty() {
            copies::listing_changed(&mut self.tx, &moderated_runs).await?;
        }
        let deleted = Vec::from_iter(new.deleted.iter().copied());
        let erased = deleting::erase(&mut self.tx, &deleted).await?;
        self.tx.commit().await?;
        Ok(Applied { erased, moderations: new.moderations().len(), moderated_runs })
    }
}
