//! The names of CPUs, functions, ways and sizes.

use offsetbench_report::SizeRange;
use offsetbench_report::glibc::Way;
use offsetbench_report::trial::Function;

use crate::cohort::{Fault, PooledCpu};
use crate::document::words::times;

/// Such as "Milan B1, 32 MiB L3, virtual".
pub(super) fn cpu_name(cpu: &PooledCpu) -> String {
    let cache = cpu.l3.map(|size| format!(", {size} L3")).unwrap_or_default();
    format!("{}{cache}, {}", cpu.signature.title(), cpu.platform)
}

pub(super) fn way_name(job: Function, way: Way) -> &'static str {
    match (job, way) {
        (_, Way::Vector) => "vector",
        (Function::Memcpy, Way::Rep) => "rep movsb",
        (Function::Memset, Way::Rep) => "rep stosb",
        (_, Way::NonTemporal) => "non-temporal",
    }
}

/// Such as "16K..256K", or "16K" for a single size.
pub(super) fn sizes_name(sizes: SizeRange) -> String {
    if sizes.first() == sizes.last() { sizes.first().short() } else { sizes.short() }
}

pub(super) fn fault_name(fault: Fault) -> String {
    match fault {
        Fault::Window => "slow window".into(),
        Fault::Beaten { factor, .. } => format!("up to {} slower", times(factor)),
    }
}
