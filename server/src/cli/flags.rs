//! The commands, their flags and their variables.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use crate::admin::Recovery;
use crate::config::Config;
use crate::db::Hideable;
use crate::import::SourceName;

const EXAMPLES: &str = "\
Examples:
  offsetbench-server                      serve on loopback, with a private PostgreSQL
  offsetbench-server --database-url postgres://db/offsetbench \\
      --public-url https://example.org --trusted-proxy 127.0.0.1
  offsetbench-server recent               the latest uploads, and which look odd
  offsetbench-server hide network RUN_ID --reason 'invented results'
  offsetbench-server import --source 'Example Lab' reports/*.json
  offsetbench-server backup offsetbench.dump
  offsetbench-server recover offsetbench.dump --replace";

/// Collects offsetbench reports and compares them by CPU family.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
pub(super) struct ServerCli {
    #[command(subcommand)]
    pub(super) command: Option<ServerCommand>,
    #[command(flatten)]
    pub(super) storage: StorageFlags,
    #[command(flatten)]
    pub(super) config: Config,
}

#[derive(Subcommand)]
pub(super) enum ServerCommand {
    /// Serve the site (the default)
    Serve,
    /// List the latest uploads, and why any looks odd
    Recent {
        /// How many
        #[arg(long, short = 'n', value_name = "N", env = "OFFSETBENCH_COUNT", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=10_000))]
        count: u32,
    },
    /// Take something out of pages, counts and the dump
    Hide(Moderate),
    /// Undo `hide`
    Restore(Moderate),
    /// List the snapshots that rest on a run, hidden or not
    Snapshots {
        /// The run's id or address
        run: String,
    },
    /// Store saved reports, and other sites' dumps
    Import {
        /// Where they came from, for their pages. One source has one vote
        #[arg(
            long,
            value_name = "NAME",
            env = "OFFSETBENCH_SOURCE",
            default_value = "the operator's files"
        )]
        source: SourceName,
        /// A report, or a dump named *.jsonl or *.gz; - is a plain dump on standard input
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
    },
    /// Write the database to a file
    Backup {
        /// - is standard output
        file: PathBuf,
    },
    /// Put a backup in the database's place, and withdraw again what was withdrawn since
    Recover(Recovery),
    /// Open a restored site with a copy of its record of withdrawals
    Reapply {
        /// The record, or its folder [default: standard input]
        #[arg(value_name = "RECORD")]
        records: Vec<PathBuf>,
        /// There is no copy: open the site, though what was withdrawn since the backup returns
        #[arg(long, conflicts_with = "records")]
        lost: bool,
    },
    /// Derive every run's verdicts and names again; a server does so for stale ones by itself
    Reanalyze,
}

#[derive(Args)]
pub(super) struct StorageFlags {
    /// An external PostgreSQL, version 13 or later
    #[arg(
        long,
        global = true,
        value_name = "URL",
        env = "OFFSETBENCH_DATABASE_URL",
        hide_env_values = true
    )]
    pub(super) database_url: Option<String>,
    /// Where the private PostgreSQL lives [default: $XDG_DATA_HOME/offsetbench-server; for root,
    /// /var/lib/offsetbench]
    #[arg(
        long,
        global = true,
        value_name = "DIR",
        env = "OFFSETBENCH_DATA_DIR",
        conflicts_with = "database_url"
    )]
    pub(super) data_dir: Option<PathBuf>,
    /// Where deletions and hides are recorded, beyond the reach of a restore [default: withdrawals,
    /// in the data folder]
    #[arg(long, global = true, value_name = "DIR", env = "OFFSETBENCH_WITHDRAWALS")]
    pub(super) withdrawals: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct Moderate {
    #[arg(value_enum)]
    pub(super) kind: Hideable,
    /// An id or a page's address. A machine or a network can be named by any of its runs
    pub(super) id: String,
    /// For the moderation log, which is private
    #[arg(long, env = "OFFSETBENCH_REASON", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub(super) reason: String,
}
