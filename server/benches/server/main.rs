//! The server under load, on loopback. `scripts/bench-server` runs this.
//!
//! It takes no address and no database URL: its synthetic runs can only reach the server that it
//! starts itself, in a temporary folder.

#[path = "../../../report/tests/it/builder.rs"]
mod builder;
#[path = "../../tests/it/database.rs"]
mod database;
#[path = "../../tests/it/harness.rs"]
mod harness;
#[path = "../../tests/it/sockets.rs"]
mod sockets;

mod deletions;
mod lookups;
mod one_network;
mod pages;
mod population;
mod tools;

use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::{Parser, ValueEnum};
use tempfile::TempDir;

use self::harness::Site;
use self::population::{Reports, Uploads, grow};
use self::tools::{download_dump, peak_memory};

#[derive(Parser)]
#[command(bin_name = "scripts/bench-server")]
struct Options {
    /// Which figures to measure [default: all]
    parts: Vec<Part>,
    /// How many runs the server holds. Each takes about 10 KB of disk, and 60 KB for the dump
    #[arg(long, default_value_t = 100_000)]
    runs: usize,
    /// How long each load lasts
    #[arg(long, default_value_t = 8)]
    seconds: u64,
    /// How often each uncached page is asked for
    #[arg(long, default_value_t = 100)]
    rounds: usize,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Uploads a second, and the bytes stored for each
    Uploads,
    /// Pages that are counted and drawn anew, and a snapshot
    Uncached,
    /// Names and pastes, and the worst texts of the largest size
    Lookups,
    /// A cached page alone, and beside uploads
    Cached,
    /// A deletion, on a site that has had many
    Deletions,
    /// The whole dump
    Dump,
    /// What others get while one network does its worst, at a tenth of the runs
    OneNetwork,
}

fn main() {
    if std::env::var_os("BENCH_SERVER").is_none() {
        return eprintln!("run scripts/bench-server");
    }
    let options = Options::parse();
    let (uploads, time) = (Uploads::new(), Duration::from_secs(options.seconds));
    if options.parts != [Part::OneNetwork] {
        ordinary_load(&options, &uploads, time);
    }
    if options.wants(Part::OneNetwork) {
        // Long enough for stalled readers to be cut off and to come back.
        one_network::measure(&uploads, options.runs / 10, 4 * time);
    }
}

impl Options {
    fn wants(&self, part: Part) -> bool {
        self.parts.is_empty() || self.parts.contains(&part)
    }
}

fn ordinary_load(options: &Options, uploads: &Uploads, time: Duration) {
    let site =
        Site::start_in(Arc::new(TempDir::new().unwrap()), &["--uploads-per-hour", "1000000"]);
    let reports = if options.wants(Part::Dump) { Reports::Copied } else { Reports::LeftOut };
    // The other parts need these runs too.
    let rate = uploads.flat_out(&site, time);
    if options.wants(Part::Uploads) {
        let stored = site.sql(
            "SELECT (pg_total_relation_size('runs') + pg_total_relation_size('machines')) / count(*) FROM runs",
        );
        println!("uploads: {rate:.0}/s; {stored} bytes stored for each");
    }
    if options.wants(Part::Uncached) {
        for runs in [options.runs / 10, options.runs] {
            println!("loading {runs} runs: {:.1?}", grow(&site, runs, reports));
            pages::uncached(&site, runs, options.rounds);
            pages::snapshot(&site);
        }
    }
    if options.wants(Part::Lookups) {
        grow(&site, options.runs, reports);
        lookups::lookups(&site, options.runs, options.rounds / 4);
    }
    if options.wants(Part::Cached) {
        grow(&site, options.runs, reports);
        pages::cached(&site, uploads, time);
    }
    if options.wants(Part::Dump) {
        grow(&site, options.runs, reports);
        let began = Instant::now();
        println!("the dump: {} bytes in {:.0?}", download_dump(&site), began.elapsed());
    }
    println!("most memory: {}", peak_memory(&site));
    if options.wants(Part::Deletions) {
        deletions::deletions(&site);
    }
}
