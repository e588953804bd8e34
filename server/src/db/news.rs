//! The entries of the feed.

use uuid::Uuid;

use super::error::Result;
use super::pool::Db;

pub(crate) struct FeedEntry {
    pub(crate) id: Uuid,
    pub(crate) subject: String,
    /// Its place among the entries of its subject.
    pub(crate) number: i32,
    /// JSON.
    pub(crate) standings: String,
    pub(crate) family: Option<String>,
    pub(crate) path: String,
    pub(crate) title: String,
    pub(crate) summary: String,
    pub(crate) announced_on: String,
}

pub(crate) struct NewFeedEntry<'a> {
    pub(crate) subject: &'a str,
    pub(crate) number: i32,
    pub(crate) standings: String,
    pub(crate) family: Option<&'a str>,
    pub(crate) path: &'a str,
    pub(crate) title: String,
    pub(crate) summary: &'a str,
}

impl Db {
    /// The newest first.
    pub(crate) async fn feed_entries(&self) -> Result<Vec<FeedEntry>> {
        let entries = sqlx::query_as!(
            FeedEntry,
            r#"SELECT id, subject, number, standings, family, path, title, summary,
                      to_char(announced_on, 'YYYY-MM-DD') AS "announced_on!"
               FROM news WHERE require_withdrawals() ORDER BY seq DESC"#
        );
        Ok(entries.fetch_all(&self.pool).await?)
    }

    /// False if its subject has an entry with this number already.
    pub(crate) async fn add_feed_entry(&self, entry: &NewFeedEntry<'_>) -> Result<bool> {
        let insert = sqlx::query!(
            "INSERT INTO news (subject, number, standings, family, path, title, summary)
             VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING",
            entry.subject,
            entry.number,
            entry.standings,
            entry.family,
            entry.path,
            entry.title,
            entry.summary
        );
        Ok(insert.execute(&self.pool).await?.rows_affected() == 1)
    }

    pub(crate) async fn forget_feed_entries(&self, subject: &str, up_to: i32) -> Result<()> {
        sqlx::query!("DELETE FROM news WHERE subject = $1 AND number <= $2", subject, up_to)
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    /// Deletes the entries of those `subjects` for which not even a hidden run is left. A subject's
    /// first line may be the slug of a stepping, and its second the name of a libc build.
    pub(crate) async fn forget_subjects_without_runs(&self, subjects: &[String]) -> Result<()> {
        let delete = sqlx::query!(
            r"DELETE FROM news WHERE subject = ANY($1)
                AND split_part(subject, E'\n', 1) NOT IN (
                    SELECT slug FROM machines m WHERE EXISTS (SELECT FROM runs WHERE machine_id = m.id))
                AND NOT EXISTS (SELECT FROM runs WHERE facets->>'libc' = split_part(subject, E'\n', 2))",
            subjects
        );
        delete.execute(&self.pool).await?;
        Ok(())
    }
}
