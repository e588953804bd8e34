//! What `backup` and `recover` must know of a database, which may hold other people's objects too.

use anyhow::{Context, ensure};
use sqlx::AssertSqlSafe;
use sqlx::postgres::PgConnectOptions;

use super::error::Result;
use super::pool::{Db, MIGRATOR, connect};

/// Where a site's tables are. The names are quoted as in SQL.
pub(crate) struct Surroundings {
    /// Of PostgreSQL itself.
    pub(crate) major_version: i32,
    pub(crate) schema: String,
    /// The tables, views and sequences in that schema whose owners own none of the site's.
    pub(crate) foreign_tables: Vec<String>,
}

/// The tables, views and functions that the migrations create.
pub(crate) fn own_names() -> Vec<String> {
    let lines = MIGRATOR.iter().flat_map(|migration| migration.sql.as_str().lines());
    let name = |line: &str| {
        let head = line.strip_prefix("CREATE ")?.split('(').next()?.split(" AS").next()?;
        head.split_whitespace().last().map(String::from)
    };
    lines.filter_map(name).collect()
}

/// Migrates nothing, so that a new server can make the backup before an upgrade.
pub(crate) async fn surroundings(options: PgConnectOptions) -> anyhow::Result<Surroundings> {
    let names = own_names();
    let query = sqlx::query_as!(
        Surroundings,
        r#"WITH site AS (SELECT relnamespace FROM pg_class WHERE oid = to_regclass('runs')),
           neighbours AS (
             SELECT relname, relowner FROM pg_class JOIN site USING (relnamespace)
             WHERE relkind IN ('r', 'p', 'f', 'v', 'm', 'S'))
           SELECT current_setting('server_version_num')::integer / 10000 AS "major_version!",
                  relnamespace::regnamespace::text AS "schema!",
                  array(SELECT format('%s.%I', relnamespace::regnamespace, relname) FROM neighbours
                        WHERE relowner NOT IN (SELECT relowner FROM neighbours WHERE relname::text = ANY($1))
                  ) AS "foreign_tables!"
           FROM site"#,
        &names
    );
    query.fetch_optional(&mut connect(options).await?).await?.context("this database holds no site")
}

/// A backup returns to the schema that it came from. Makes that schema if it is missing, and checks
/// that a server would look there.
pub(crate) async fn prepare_schema(options: PgConnectOptions, schema: &str) -> anyhow::Result<()> {
    let mut connection = connect(options).await?;
    let creation = sqlx::query_scalar!(
        r#"SELECT format('CREATE SCHEMA %I', $1::text) AS "statement!"
           WHERE to_regnamespace(quote_ident($1)) IS NULL"#,
        schema
    );
    if let Some(statement) = creation.fetch_optional(&mut connection).await? {
        sqlx::query(AssertSqlSafe(statement)).execute(&mut connection).await?;
    }
    let current = sqlx::query_scalar!("SELECT current_schema()::text");
    ensure!(
        current.fetch_one(&mut connection).await?.as_deref() == Some(schema),
        "the backup's tables belong in the schema {schema}; put it first in this role's search_path"
    );
    Ok(())
}

impl Db {
    /// Whether it holds anything but the runs of `built_in_source`.
    pub(crate) async fn is_in_use(&self, built_in_source: &str) -> Result<bool> {
        let is_in_use = sqlx::query_scalar!(
            r#"SELECT EXISTS (SELECT FROM runs WHERE source IS DISTINCT FROM $1) OR EXISTS (SELECT FROM snapshots)
                   OR EXISTS (SELECT FROM deleted_runs) OR EXISTS (SELECT FROM moderation_log) AS "is_in_use!""#,
            built_in_source
        );
        Ok(is_in_use.fetch_one(&self.pool).await?)
    }
}
