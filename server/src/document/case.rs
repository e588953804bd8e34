//! One family's case: a mail to glibc's maintainers about the slow window of large copies.

use offsetbench_report::analysis::CLEAN_UP_TO;
use offsetbench_report::cpu::{Platform, Signature};
use offsetbench_report::glibc::Release;
use offsetbench_report::render::{Cell, Table};
use offsetbench_report::trial::{Change, speed_words};
use offsetbench_report::{Distance, Rate};

use super::model::{Block, Document, Mail, PageLink};
use super::words::{counted, family_title, listed, listed_up_to, times};
use crate::cohort::{
    CONFIRMING_NETWORKS, Claim, Example, Finding, LargeCopyCase, RunOutcome, Share, TrialRow,
};
use crate::derive::{LargeCopyRates, RatesAt};

/// Each list names this many, so that the mail stays short on a site of any size.
const MOST_NAMED: usize = 5;
/// Where `malloc` puts a large block in its page.
const MALLOC_OFFSET: Distance = Distance::wrapping(16);

impl Document {
    pub(crate) fn of_case(case: &LargeCopyCase) -> Self {
        let family = family_title(&case.family);
        let example = case.example.as_ref().filter(|one| one.rates.slowdown() > CLEAN_UP_TO);
        let Some(example) = example else {
            let subtitle = "Whether glibc's loop for very large copies has a slow window there.";
            let mut page = Self::new(format!("Large copies on {family}"), subtitle);
            page.add("mail", "The finding", [Block::Answer(no_case(case, &family))]);
            page.mail = Mail::Letter { subject: None };
            return page;
        };
        let some = if case.steppings.clean.is_empty() { "" } else { "some " };
        let slowdown = times(example.rates.slowdown());
        let finding = format!("memcpy is {slowdown} slower on {some}{family} at small 4K offsets");
        let subtitle = "A mail for glibc's maintainers, with this site's figures filled in.";
        let mut page = Self::new(format!("Large {finding}"), subtitle);
        let trial = format!("/trials/{}", case.trial.matchup.id());
        let blocks = [
            Block::Paragraph(cause(example, &family)),
            Block::Paragraph(setting(example)),
            Block::Table(rate_table(&example.rates)),
            Block::Paragraph(evidence(case, example)),
            Block::Paragraph(format!(
                "Proposal: on {family}, copy one page at a time at these offsets."
            )),
            Block::Paragraph(cost(case, &family)),
            Block::Paragraph(other_cpus(case)),
            Block::Paragraph(not_tested(case)),
            Block::Paragraph("To try it on your CPU:".into()),
            Block::Command(case.trial.matchup.command(case.trial.sizes)),
            Block::Links(vec![
                PageLink::new("Its results by CPU, and how to get offsetbench", &trial),
                PageLink::new("Without offsetbench, a small C program shows it", "/copies.c"),
            ]),
        ];
        page.add("mail", "The mail", blocks);
        page.mail = Mail::Letter { subject: Some(format!("x86: large {finding}")) };
        page
    }
}

fn no_case(case: &LargeCopyCase, family: &str) -> String {
    let claims = || case.claims.iter().map(|(_, claim)| claim);
    let machines = claims().map(|claim| claim.counted.machines).sum();
    let slow: usize = claims().filter_map(slow_share).map(|share| share.support.machines).sum();
    let all = counted(machines, "machine");
    if machines == 0 {
        format!("Nobody has measured large copies on {family} yet. A default run does.")
    } else if !case.steppings.slow.is_empty() {
        format!("{family} shows a slow window, but no run has confirmed it in a really large copy.")
    } else if slow > 0 {
        format!("There is no case on {family}: only {slow} of {all} saw slow large copies.")
    } else {
        format!("There is no case on {family}: large copies had no slow window on {all}.")
    }
}

fn cause(example: &Example, family: &str) -> String {
    let offsets = match example.window {
        // The far end fades, so its last digits mean nothing.
        Some(window) if window.width() >= 100 => {
            format!("{} to about {}", window.first(), (window.last().index() + 50) / 100 * 100)
        }
        Some(window) => format!("{} to {}", window.first(), window.last()),
        None => "small".into(),
    };
    let mut sentences = vec![
        "Above non_temporal_threshold, memcpy interleaves 2 or 4 pages (commit 1a8605b6cd).".into(),
        format!("On {family} that is slow when (dst-src)%4096 is {offsets}."),
    ];
    if example.window.is_none_or(|window| window.contains(MALLOC_OFFSET)) {
        sentences.push(format!(
            "A large block from malloc, filled from a page-aligned source, is at {MALLOC_OFFSET}."
        ));
    }
    sentences.push("This is not BZ 30994: no rep movsb is involved.".into());
    sentences.join(" ")
}

/// The machine is named by the numbers that glibc would test, since a name can be mistaken.
fn setting(Example { signature, platform, rates, .. }: &Example) -> String {
    let Signature { family, model, stepping, .. } = *signature;
    format!(
        "{} ({family:X}h/{model:02X}h/{stepping}), {platform}, glibc {}, {}, in GB/s:",
        signature.title(),
        rates.glibc,
        rates.size
    )
}

fn rate_table(rates: &LargeCopyRates) -> Table {
    let aligned = rates.aligned.map(|aligned| (aligned, ""));
    let columns: Vec<_> =
        aligned.into_iter().chain([(rates.inside, "near"), (rates.outside, "far")]).collect();
    let mut header = vec!["(dst-src)%4096".to_owned()];
    header.extend(columns.iter().map(|(at, in_words)| {
        at.distance.map_or_else(|| in_words.to_string(), |distance| distance.to_string())
    }));
    let row = |name: &str, rate: fn(&RatesAt) -> Rate| {
        let figures = columns.iter().map(|(at, _)| format!("{:.1}", rate(at).gb_per_s()));
        [Cell::text(name)].into_iter().chain(figures.map(Cell::Number)).collect()
    };
    Table::new(&header, [row("glibc memcpy", |at| at.glibc), row("one page", |at| at.one_page)])
}

fn evidence(case: &LargeCopyCase, Example { rates, slowdowns, .. }: &Example) -> String {
    let mut sentences =
        vec!["\"One page\" makes the same non-temporal stores, one page at a time.".to_owned()];
    if rates.outside.distance.is_none() {
        sentences.push("\"Far\" is about half a page.".into());
    }
    if rates.is_lowered {
        sentences.push("A tunable made this glibc take the loop.".into());
    }
    if let Some(threshold) = rates.newest_threshold {
        let newest = Release::NEWEST;
        sentences
            .push(format!("By default, glibc {newest} puts the threshold at {threshold} here."));
    }
    let names = |steppings: &[Signature]| {
        listed_up_to(&Vec::from_iter(steppings.iter().map(|one| one.title())), MOST_NAMED)
    };
    let counts: Vec<_> = case.claims.iter().map(sighting).collect();
    sentences.push(format!("Seen on {}: {}.", names(&case.steppings.slow), counts.join("; ")));
    if let [least, .., most] = slowdowns[..] {
        let (least, most, networks) = (times(least), times(most), slowdowns.len());
        sentences.push(format!(
            "The table is the median of {networks} networks, which range from {least} to {most}."
        ));
    }
    if !case.steppings.clean.is_empty() {
        sentences.push(format!("Not seen on {}.", names(&case.steppings.clean)));
    }
    sentences.join(" ")
}

/// Such as "12 of 13 machines on 9 networks (bare metal)".
fn sighting((platform, claim): &(Platform, Claim<RunOutcome>)) -> String {
    let all = counted(claim.counted.machines, "machine");
    let Some(Share { support, votes, .. }) = slow_share(claim) else {
        return format!("0 of {all} ({platform})");
    };
    let networks = match support.machines {
        1 => String::new(),
        _ => format!(" on {}", counted(support.networks, "network")),
    };
    let doubt = if *votes >= CONFIRMING_NETWORKS { "" } else { ", unconfirmed" };
    format!("{} of {all}{networks} ({platform}{doubt})", support.machines)
}

fn slow_share(claim: &Claim<RunOutcome>) -> Option<&Share<RunOutcome>> {
    claim.shares.iter().find(|share| share.value.is_slow())
}

fn cost(case: &LargeCopyCase, family: &str) -> String {
    let is_own = |row: &&TrialRow| row.signature.family_slug() == case.family;
    let rows: Vec<_> = case.trial.rows.iter().filter(is_own).collect();
    match worst_loss(&rows) {
        Some(loss) => format!("Cost: used at every offset on {family}, one page {loss}."),
        None => "Cost: not measured yet. The command below measures it.".into(),
    }
}

fn other_cpus(case: &LargeCopyCase) -> String {
    let names = |slugs: &[String]| {
        listed_up_to(&Vec::from_iter(slugs.iter().map(|slug| family_title(slug))), MOST_NAMED)
    };
    let (slow, clean) = (&case.other_families.slow, &case.other_families.clean);
    let mut clauses = Vec::new();
    clauses.extend((!slow.is_empty()).then(|| format!("also slow on {}", names(slow))));
    clauses.extend((!clean.is_empty()).then(|| format!("no such window on {}", names(clean))));
    if clauses.is_empty() {
        clauses.push("nobody has looked for this window yet".into());
    }
    let is_other = |row: &&TrialRow| row.signature.family_slug() != case.family;
    let rows: Vec<_> = case.trial.rows.iter().filter(is_other).collect();
    let trial = match worst_loss(&rows) {
        Some(loss) => format!("Outside this family, one page {loss}."),
        None => "What one page would cost on them is not measured yet.".into(),
    };
    format!("Other CPUs: {}. {trial}", clauses.join("; "))
}

/// What the trial says against the proposal. `None` where nobody has run it.
fn worst_loss(rows: &[&TrialRow]) -> Option<String> {
    let rows = Some(rows.iter().copied()).filter(|_| !rows.is_empty())?;
    let loss = Finding::outvoted_loss(rows.clone());
    Some(match loss.or(Finding::largest(rows.clone(), Change::Slower)) {
        Some(Finding { row, pooled, result }) => format!(
            "was at worst {} ({}; {}, {} of {})",
            speed_words(result.ratio()),
            pooled.case,
            row.signature.title(),
            result.support.machines,
            counted(pooled.claim.counted.machines, "machine")
        ),
        None => {
            let machines = rows.map(|row| row.support.machines).sum();
            format!("was not clearly slower in any case, on {}", counted(machines, "machine"))
        }
    })
}

fn not_tested(case: &LargeCopyCase) -> String {
    let has_bare_metal = case.claims.iter().any(|(platform, _)| *platform == Platform::BareMetal);
    let missing = (!has_bare_metal).then_some("bare metal").into_iter();
    let missing = missing.chain(["several threads at once", "a patched glibc"]);
    format!("Not tested: {}.", listed(&Vec::from_iter(missing.map(String::from))))
}
