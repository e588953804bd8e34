use std::sync::LazyLock;

use offsetbench_report::cpu::Signature;

use super::tsv::rows;

/// The name that people know, such as "Ryzen 5000 desktop, such as the 5900X".
pub(crate) fn known_as(signature: Signature) -> Option<&'static str> {
    let slug = signature.to_string();
    static SERIES: LazyLock<Vec<[&str; 2]>> =
        LazyLock::new(|| rows(include_str!("../../data/series.tsv")).collect());
    SERIES.iter().find(|[start, _]| slug.starts_with(start)).map(|&[_, name]| name)
}
