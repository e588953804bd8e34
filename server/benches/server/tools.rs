//! The programs that load the server, and what is read off its process.

use std::process::Command;
use std::time::Duration;

use crate::harness::{Site, run};

pub(crate) fn output(line: &str) -> String {
    let ran = run(Command::new("sh").args(["-c", line]));
    ran.ends(true, "");
    ran.text
}

pub(crate) fn peak_memory(site: &Site) -> String {
    output(&format!(
        "awk '/VmHWM/ {{ printf \"%d MiB\", $2 / 1024 }}' /proc/{}/status",
        site.process.id()
    ))
}

pub(crate) struct Load {
    pub(crate) per_second: f64,
    pub(crate) p99: String,
}

/// Every request must succeed.
pub(crate) fn wrk(url: &str, connections: usize, time: Duration) -> Load {
    let seconds = time.as_secs();
    let text = output(&format!(
        "wrk -t1 -c{connections} -d{seconds}s --timeout 10s --latency -H 'accept-encoding: gzip' {url}"
    ));
    assert!(!text.contains("Non-2xx") && !text.contains("Socket errors"), "{text}");
    let after =
        |label| text.lines().find_map(|line| line.trim().strip_prefix(label)).unwrap().trim();
    Load { per_second: after("Requests/sec:").parse().unwrap(), p99: after("99%").into() }
}

/// Gives its size in bytes. curl fails on a dump that is cut short.
pub(crate) fn download_dump(site: &Site) -> String {
    output(&format!(
        "curl -fsS --noproxy '*' --max-time 1800 -o /dev/null -w '%{{size_download}}' {}/data/runs.jsonl.gz",
        site.url
    ))
}
