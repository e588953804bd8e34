//! The real server and client binaries, a real database for each test, and real HTTP.

#[path = "../../../report/tests/it/builder.rs"]
mod builder;
mod database;
mod harness;
mod machines;
mod relay;
mod session;
mod sockets;

#[cfg(target_arch = "x86_64")]
mod about;
mod abuse;
mod browser;
#[cfg(target_arch = "x86_64")]
mod caddy;
mod citing;
mod comparing;
mod counting;
mod deriving;
mod durability;
#[cfg(target_arch = "x86_64")]
mod installer;
mod links;
mod lookup;
mod metrics;
mod moderation;
mod newcomers;
mod novelties;
mod old_snapshots;
mod open_data;
mod pages;
mod replicas;
mod restoring;
mod run_page;
mod safe_defaults;
mod shares;
mod storage;
mod summaries;
mod thresholds;
mod uploads;
#[cfg(target_arch = "x86_64")]
mod whole_path;
