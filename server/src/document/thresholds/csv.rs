//! `/thresholds.csv`: one row for each CPU, threshold and default value of it.

use offsetbench_report::glibc::Release;
use offsetbench_report::render::{Cell, Table};
use offsetbench_report::{Size, SizeRange, ThresholdAdvice, ThresholdKind, ThresholdReason};

use super::statements::{one_page, proposed, ruling};
use crate::cohort::{Benefit, PooledCpu, Proposal, Ruling, Support};

/// `worst_microcode` is always empty, and stays for the programs that name it.
const COLUMNS: &str = "family stepping platform threshold current advice reason suggested gain loss \
                       advice_machines advice_networks worst_microcode measured_from measured_to \
                       measured_machines measured_networks machines networks glibc l3 change \
                       use_rep_movsb one_page";

pub(in crate::document) fn sheet(cpus: &[PooledCpu], glibc: Release) -> Table {
    let mut rows = Vec::new();
    for cpu in cpus {
        for kind in ThresholdKind::ALL {
            let values = cpu.values_of(kind);
            if values.is_empty() {
                rows.push(row(cpu, glibc, kind, None, cpu.support));
            }
            rows.extend(values.iter().map(|&(value, who)| row(cpu, glibc, kind, Some(value), who)));
        }
    }
    Table::new(&Vec::from_iter(COLUMNS.split(' ')), rows)
}

/// `holders` are the machines on which the named glibc has this value.
fn row(
    cpu: &PooledCpu,
    glibc: Release,
    kind: ThresholdKind,
    current: Option<Size>,
    holders: Support,
) -> Vec<Cell> {
    let moves_it =
        |proposal: &&Proposal| current.is_some_and(|value| proposal.current.contains(&value));
    let change = cpu.proposal(kind).filter(moves_it);
    // Under an unpatched glibc such a change would do harm, and a program reads no sentences.
    let proposal = change.filter(|change| !change.waits_for_one_page);
    let gainers = proposal.and_then(|proposal| {
        let (leader, caveats) = proposal.impact.claim.parts();
        leader.into_iter().chain(caveats.dissent).find(|share| share.value == Benefit::Gains)
    });
    let backers = if proposal.is_some() {
        gainers.map(|share| share.support).unwrap_or_default()
    } else {
        holders
    };
    let loss = proposal
        .map(|proposal| proposal.impact.largest_loss.as_ref().map_or(1.0, |one| one.factor));
    let (advice, reason) = advice(cpu, kind, current, proposal);
    let crossover = cpu.crossover(kind);
    let bytes = |size: Option<Size>| Cell::number(size.map(|Size(bytes)| bytes));
    let ratio = |ratio: Option<f32>| Cell::number(ratio.map(|ratio| format!("{ratio:.2}")));
    vec![
        Cell::text(cpu.signature.family_slug()),
        Cell::text(cpu.signature),
        Cell::text(cpu.platform.key()),
        Cell::text(kind.key()),
        bytes(current),
        Cell::text(advice.key()),
        Cell::text(reason.key()),
        bytes(proposal.map(|proposal| proposal.setting.value).filter(|value| !value.is_never())),
        ratio(gainers.and_then(|share| share.figure).map(|figure| figure.median)),
        ratio(loss),
        Cell::number(Some(backers.machines)),
        Cell::number(Some(backers.networks)),
        Cell::text(""),
        bytes(crossover.map(SizeRange::first)),
        bytes(crossover.map(SizeRange::last)),
        Cell::number(crossover.map(|_| cpu.support.machines)),
        Cell::number(crossover.map(|_| cpu.support.networks)),
        Cell::number(Some(cpu.support.machines)),
        Cell::number(Some(cpu.support.networks)),
        Cell::text(glibc),
        bytes(cpu.l3),
        Cell::text(change.map(|change| proposed(change, glibc).in_full()).unwrap_or_default()),
        Cell::text(ruling(cpu).in_full()),
        Cell::text(if glibc.interleaves_pages() { one_page(cpu).in_full() } else { String::new() }),
    ]
}

fn advice(
    cpu: &PooledCpu,
    kind: ThresholdKind,
    current: Option<Size>,
    proposal: Option<&Proposal>,
) -> (ThresholdAdvice, ThresholdReason) {
    use ThresholdAdvice::{Absent, Keep, Lower, Never, Raise, Unclear};
    use ThresholdReason::{Crossover, NotMeasured, NotPrinted, Tie, Window};
    let is_beside_a_window = match kind {
        ThresholdKind::RepMovsb | ThresholdKind::RepMovsbStop => {
            cpu.rep_movsb_ruling == Ruling::HasWindow
        }
        ThresholdKind::NonTemporal => cpu.needs_one_page,
        ThresholdKind::RepStosb | ThresholdKind::MemsetNonTemporal => false,
    };
    match (current, proposal) {
        (None, _) if cpu.defaults.is_empty() => (Unclear, NotMeasured),
        (None, _) => (Absent, NotPrinted),
        (_, Some(proposal)) if proposal.setting.value.is_never() => (Never, Window),
        (Some(current), Some(proposal)) if proposal.setting.value < current => (Lower, Crossover),
        (_, Some(_)) => (Raise, Crossover),
        (_, None) if is_beside_a_window => (Keep, Window),
        (_, None) if cpu.ranking(kind).ranks.is_empty() => (Unclear, NotMeasured),
        (_, None) => (Keep, Tie),
    }
}
