use jiff::civil::Date;

use super::{Absent, Db, Result, parse_stored};

pub(crate) struct Snapshot {
    pub(crate) version: i32,
    pub(crate) path: String,
    /// Packed JSON.
    pub(crate) figures: Vec<u8>,
    pub(crate) taken_on: Date,
}

impl Db {
    /// Whether it is new.
    pub(crate) async fn store_snapshot(
        &self,
        id: &str,
        version: i32,
        path: &str,
        figures: &[u8],
    ) -> Result<bool> {
        let insert = sqlx::query!(
            "INSERT INTO snapshots (id, version, path, figures) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
            id,
            version,
            path,
            figures
        );
        Ok(insert.execute(&self.pool).await?.rows_affected() == 1)
    }

    pub(crate) async fn snapshot(&self, id: &str) -> Result<Result<Snapshot, Absent>> {
        let row = sqlx::query!(
            r#"SELECT version, path, figures, to_char(taken_on, 'YYYY-MM-DD') AS "taken_on!", hidden
               FROM snapshots WHERE id = $1"#,
            id
        );
        Ok(match row.fetch_optional(&self.pool).await? {
            None => Err(Absent::Unknown),
            Some(row) if row.hidden => Err(Absent::Hidden),
            Some(row) => {
                let taken_on = parse_stored(&row.taken_on)?;
                Ok(Snapshot {
                    version: row.version,
                    path: row.path,
                    figures: row.figures,
                    taken_on,
                })
            }
        })
    }
}
