//! How fast pages come, from the cache and without it.

use std::thread;
use std::time::{Duration, Instant};

use crate::builder::{Run, VERMEER_B0};
use crate::harness::Site;
use crate::population::{FAMILY_PAGE, Uploads};
use crate::tools::wrk;

const CONNECTIONS: usize = 64;

/// An upload and its deletion come before each round, so every page is counted and drawn anew.
pub(crate) fn uncached(site: &Site, runs: usize, rounds: usize) {
    let run_page = format!("/runs/{}", site.sql("SELECT id FROM runs ORDER BY seq LIMIT 1"));
    // Near the ends of their lists, which have 50 runs a page.
    let stepping_page = format!("/cpus/amd-19-21-0?by=libc&page={}", (runs / 140).max(1));
    let list_page = format!("/api/v1/runs?page={}", (runs / 66).max(1));
    let paths = [
        // It comes first, and so pays for bringing the index up to date.
        "/lookup?q=Vermeer",
        "/",
        "/cpus",
        "/libc",
        "/thresholds",
        "/trials",
        FAMILY_PAGE,
        "/families/zen-3?by=microcode",
        "/cpus/amd-19-21-0",
        &stepping_page,
        "/compare?cohort=family:zen-3&cohort=family:zen-4&cohort=cpu:amd-19-21-0",
        &run_page,
        "/families/zen-3/case",
        "/fix",
        "/feed.atom",
        "/api/v1/cpus",
        &list_page,
    ];
    let mut times = vec![Vec::new(); paths.len()];
    let change = Run::affected(VERMEER_B0);
    for _ in 0..rounds {
        let run = change.again();
        site.delete(run.id(), &site.upload(&run, u32::MAX, 0)).is(204);
        for (path, times) in paths.iter().zip(&mut times) {
            let began = Instant::now();
            site.request("GET", path, &[("accept-encoding", "gzip")], b"").is(200);
            times.push(began.elapsed());
        }
    }
    println!("uncached, at {runs} runs:");
    for (path, mut times) in paths.into_iter().zip(times) {
        times.sort();
        println!(
            "  median {:6.1?}  worst {:6.1?}  {path:.40}",
            times[rounds / 2],
            times[rounds - 1]
        );
    }
}

/// What it costs to cite the page that rests on every run.
pub(crate) fn snapshot(site: &Site) {
    let began = Instant::now();
    let path = site.freeze("/cpus");
    let frozen = began.elapsed();
    site.get(&format!("/api/v1{path}")).is(200);
    let listed = began.elapsed() - frozen;
    let bytes = site.sql(&format!(
        "SELECT length(files) + length(run_numbers) FROM snapshots WHERE '/snapshots/' || id = '{path}'"
    ));
    println!(
        "  a snapshot of /cpus: {bytes} bytes, made in {frozen:.1?}; its runs listed in {listed:.1?}"
    );
}

/// A cached page, first alone and then beside uploads.
pub(crate) fn cached(site: &Site, uploads: &Uploads, time: Duration) {
    let load = || wrk(&format!("{}{FAMILY_PAGE}", site.url), CONNECTIONS, time);
    println!("cached page: {:.0}/s", load().per_second);
    thread::scope(|scope| {
        let uploading = scope.spawn(|| uploads.flat_out(site, time));
        let p99 = load().p99;
        println!("cached page beside {:.0} uploads/s: p99 {p99}", uploading.join().unwrap());
    });
}
