//! The database that the flags name, for this process and for PostgreSQL's own programs.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use sqlx::postgres::PgConnectOptions;

use super::{Access, Cluster, if_damaged};

pub(crate) enum Database {
    External { url: String, options: Box<PgConnectOptions> },
    Private(Cluster),
}

impl Database {
    pub(crate) fn external(url: String) -> Result<Self> {
        // The address may hold a password, so the message leaves it out.
        let options = url.parse().ok();
        let options =
            options.context("the database URL is not of the form postgres://USER@HOST/NAME")?;
        Ok(Self::External { url, options: Box::new(options) })
    }

    pub(crate) fn private(data_dir: PathBuf, access: Access) -> Result<Self> {
        Cluster::open(data_dir, access).map(Self::Private)
    }

    pub(crate) fn options(&self) -> PgConnectOptions {
        match self {
            Self::External { options, .. } => (**options).clone(),
            Self::Private(cluster) => cluster.connect_options(),
        }
    }

    /// One of PostgreSQL's own programs, aimed at this database.
    pub(crate) fn command(&self, program: &Path) -> Command {
        let mut tool = Command::new(program);
        let (address, password) = match self {
            Self::External { url, .. } => without_password(url),
            Self::Private(cluster) => (cluster.address_for_tools(), None),
        };
        // Any user can read a process's arguments, but not its environment.
        tool.envs(password.map(|password| ("PGPASSWORD", password)));
        tool.args(["--no-password", "--dbname", &address]);
        tool
    }

    /// Adds what to do if the private cluster is the cause of `error`.
    pub(crate) fn with_advice(&self, error: anyhow::Error) -> anyhow::Error {
        match self {
            Self::External { .. } => error,
            Self::Private(cluster) => if_damaged(error, &cluster.home),
        }
    }
}

/// A password stands after the user's name, or among the parameters.
fn without_password(url: &str) -> (String, Option<String>) {
    let (mut address, query) = match url.split_once('?') {
        Some((address, query)) => (address.to_owned(), query),
        None => (url.to_owned(), ""),
    };
    let mut encoded = None;
    if let Some((before, host)) = address.rsplit_once('@')
        && let Some((scheme, credentials)) = before.split_once("://")
        && let Some((user, password)) = credentials.split_once(':')
    {
        encoded = Some(password.replace('+', "%2B").replace('&', "%26"));
        address = format!("{scheme}://{user}@{host}");
    }
    let mut separator = '?';
    for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
        match parameter.strip_prefix("password=") {
            Some(password) => encoded = Some(password.into()),
            None => {
                address = format!("{address}{separator}{parameter}");
                separator = '&';
            }
        }
    }
    let decode = |encoded: String| {
        let pair = format!("password={encoded}");
        form_urlencoded::parse(pair.as_bytes()).map(|(_, password)| password).collect()
    };
    (address, encoded.map(decode))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_taken_out_of_the_address() {
        for (url, address, password) in [
            (
                "postgres://u:a%40b+c&d=@h:5/db?sslmode=require",
                "postgres://u@h:5/db?sslmode=require",
                Some("a@b+c&d="),
            ),
            ("postgres://h/db?password=p%20q&host=/run", "postgres://h/db?host=/run", Some("p q")),
            ("postgres://u@[::1]:5432/db", "postgres://u@[::1]:5432/db", None),
        ] {
            assert_eq!(without_password(url), (address.into(), password.map(String::from)));
        }
    }
}
