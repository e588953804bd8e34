//! Limits by the hour, which all replicas share.

use jiff::Timestamp;

use super::error::Result;
use super::pool::Db;
use crate::visitor::secrets::Network;

impl Db {
    /// Counts one action. Past `per_hour`, gives the seconds until the bucket's hour is over.
    pub(crate) async fn spend(
        &self,
        bucket: Network,
        per_hour: u32,
        now: Timestamp,
    ) -> Result<Option<u64>> {
        let spent = sqlx::query!(
            r#"INSERT INTO rate_limits AS l VALUES ($1, 1, to_timestamp($2::bigint) + interval '1 hour')
               ON CONFLICT (bucket) DO UPDATE SET
                 used = CASE WHEN l.resets_at <= to_timestamp($2) THEN 1 ELSE l.used + 1 END,
                 resets_at = CASE WHEN l.resets_at <= to_timestamp($2) THEN excluded.resets_at ELSE l.resets_at END
               RETURNING used, ceil(extract(epoch FROM resets_at))::bigint - $2 AS "wait!""#,
            bucket.0,
            now.as_second()
        );
        let spent = spent.fetch_one(&self.pool).await?;
        // Another replica's clock may be ahead of this one's.
        Ok((i64::from(spent.used) > i64::from(per_hour))
            .then(|| spent.wait.clamp(1, 3600).unsigned_abs()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::{Access, Cluster};

    #[tokio::test]
    async fn a_buckets_hour_starts_with_its_first_action_and_refusals_do_not_extend_it() {
        let folder = tempfile::tempdir().unwrap();
        let cluster = Cluster::open(folder.path().into(), Access::Serve).unwrap();
        let db = Db::open(cluster.connect_options()).await.unwrap();
        let spend = async |bucket, second: i64| {
            let now = Timestamp::from_second(1_800_000_000 + second).unwrap();
            db.spend(Network(bucket), 2, now).await.unwrap()
        };
        assert_eq!(spend(1, 0).await, None);
        assert_eq!(spend(1, 600).await, None);
        assert_eq!(spend(1, 900).await, Some(2700));
        assert_eq!(spend(2, 900).await, None);
        assert_eq!(spend(1, 3599).await, Some(1));

        assert_eq!(spend(1, 3600).await, None);
        assert_eq!(spend(1, 3601).await, None);
        assert_eq!(spend(1, 3602).await, Some(3598));
    }
}
