//! A failure either passes, and is worth a retry, or is a fault of ours.

use std::fmt::Display;
use std::str::FromStr;

use crate::config::patience;

/// The SQLSTATE of `require_withdrawals`.
const CLOSED_STATE: &str = "OB001";
/// How SQLSTATE begins for a lost connection, a read-only standby, a rollback, a lack of
/// resources, and a shutdown. The last two are a missing column and table: every query is checked
/// against the schema when it is compiled, so a backup is being restored, or an older one was.
const PASSING_STATES: [&str; 7] = ["08", "25006", "40", "53", "57", "42703", "42P01"];

#[derive(Debug, thiserror::Error)]
pub(crate) enum DbError {
    #[error("the database is unavailable: {0}")]
    Unavailable(String),
    #[error(
        "the database was restored, and stays closed until a server or `reapply` has its record"
    )]
    Closed,
    #[error("a query failed: {0}")]
    Failed(String),
}

pub(super) type Result<T, E = DbError> = std::result::Result<T, E>;

impl From<sqlx::Error> for DbError {
    fn from(error: sqlx::Error) -> Self {
        use sqlx::Error::{Database, Io, PoolClosed, PoolTimedOut, Protocol, Tls};
        let passing = match &error {
            Io(_) | Tls(_) | Protocol(_) | PoolTimedOut | PoolClosed => true,
            Database(error) if error.code().is_some_and(|code| code == CLOSED_STATE) => {
                return Self::Closed;
            }
            Database(error) => error
                .code()
                .is_some_and(|code| PASSING_STATES.iter().any(|state| code.starts_with(state))),
            _ => false,
        };
        if passing { Self::Unavailable(error.to_string()) } else { Self::Failed(error.to_string()) }
    }
}

/// For the queries that every page waits for, none of which may hang on a dead link.
pub(super) async fn in_time<T>(query: impl Future<Output = sqlx::Result<T>>) -> Result<T> {
    let answer = tokio::time::timeout(patience::for_query(), query).await;
    Ok(answer.map_err(|_| DbError::Unavailable("it does not answer".into()))??)
}

pub(super) fn parse_stored<T: FromStr<Err: Display>>(text: &str) -> Result<T> {
    text.parse().map_err(unreadable)
}

pub(super) fn unreadable(error: impl Display) -> DbError {
    DbError::Failed(format!("a stored value is unreadable: {error}"))
}
