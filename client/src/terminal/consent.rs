//! Shows what publishing would send, and asks.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};

use offsetbench_report::analysis::Analysis;
use offsetbench_report::render::{fingerprint, meaning};
use offsetbench_report::{Report, Topic};

use super::layout::{hanging, paragraph};
use super::output::tell;
use super::result::figure;
use crate::server_url::ServerUrl;

/// Every upload carries a mark that these terms said that runs link to each other.
const TERMS: &str = "All of it becomes public under CC0. The run's page links to this machine's \
    earlier and later runs on that site, so anyone can see that they come from one machine. You \
    can delete the run at any time, but snapshots that counted it and dumps already downloaded \
    outlive that. The server keeps a keyed hash of your network, which it never publishes, and not \
    your address.";

const WHY: &str = "Why publish? glibc chooses its defaults on evidence from a few CPUs. Each \
    result, a clean one too, shows its maintainers what suits one more.";

pub(crate) enum Consent {
    Given,
    Refused,
    NoTerminal,
}

/// Shows what would be sent and then any `caveat`, and asks unless the user `agreed` beforehand.
pub(crate) fn ask_consent(
    report: &Report,
    server: &ServerUrl,
    caveat: &str,
    agreed: bool,
) -> Consent {
    let mut notice = notice(report, server);
    if !caveat.is_empty() {
        notice += &format!("\n{caveat}");
    }
    if agreed {
        tell(notice.trim_end());
        return Consent::Given;
    }
    // Under `curl | sh`, stdin is the script.
    let Ok(terminal) = File::options().read(true).write(true).open("/dev/tty") else {
        return Consent::NoTerminal;
    };
    let answer = ask(&terminal, &notice).unwrap_or_default();
    match answer.trim().to_lowercase().as_str() {
        "y" | "yes" => Consent::Given,
        _ => Consent::Refused,
    }
}

fn ask(mut terminal: &File, notice: &str) -> io::Result<String> {
    writeln!(terminal, "{notice}")?;
    // Keys that were typed before the facts were on the screen are no answer to them.
    #[cfg(unix)]
    rustix::termios::tcflush(terminal, rustix::termios::QueueSelector::IFlush)?;
    write!(terminal, "Publish this run? [y/N] ")?;
    let mut answer = String::new();
    BufReader::new(terminal).read_line(&mut answer)?;
    Ok(answer)
}

fn notice(report: &Report, server: &ServerUrl) -> String {
    let mut text = format!("\nPublishing sends {server} the timings and these facts:\n\n");
    for (label, value) in facts(report) {
        text += &hanging(&format!("  {label:<19}"), 21, &value);
    }
    format!("{text}\n{}\n{}{}", paragraph(TERMS), paragraph(&recap(report)), paragraph(WHY))
}

/// The headline and its worst figure, which the facts have pushed off a small screen.
fn recap(report: &Report) -> String {
    let analysis = Analysis::of(report);
    let verdicts = &analysis.verdicts;
    let headline = meaning(verdicts, analysis.exclusion.as_ref()).headline;
    let slow = Topic::ALL.iter().filter_map(|&topic| Some((topic, verdicts.on(topic).slowdown?)));
    match slow.max_by(|(_, a), (_, b)| a.total_cmp(b)) {
        Some((topic, _)) => format!("{headline} {}.", figure(topic, verdicts.on(topic))),
        None => headline.to_owned(),
    }
}

/// Labels and values. The reasons for what was not measured are published too.
fn facts(report: &Report) -> Vec<(&'static str, String)> {
    let left_out = report.skipped.iter().map(|skip| ("Left out", skip.reason.to_string()));
    let no_counter = report.counters.iter().filter_map(|counter| {
        counter.unavailable.as_ref().map(|reason| ("No counter", reason.to_string()))
    });
    let mut facts = fingerprint(report);
    for fact in left_out.chain(no_counter) {
        if !facts.contains(&fact) {
            facts.push(fact);
        }
    }
    facts
}
