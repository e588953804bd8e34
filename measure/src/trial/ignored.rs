//! Finds the tunables that have no effect on this machine's glibc, which drops them in silence.

use std::fs;

use offsetbench_report::ThresholdKind;
use offsetbench_report::trial::{Side, Tunables};

use crate::host;

/// `has_erms` is the CPU's flag.
pub(super) fn among(sides: [&Side; 2], has_erms: bool) -> Option<Tunables> {
    let mut ignored = Vec::new();
    for side in sides {
        let Side::Libc { tunables: Some(tunables) } = side else { continue };
        let listing = ask_loader("--list-tunables", &tunables.to_string());
        let erms_is_off = tunables.settings().any(|(name, value)| {
            name == HWCAPS && value.split(',').any(|feature| feature == "-ERMS")
        });
        for (name, value) in tunables.settings() {
            let is_ignored = match &listing {
                _ if needs_erms(name) && (erms_is_off || !has_erms) => true,
                Some(_) if name == HWCAPS => changes_no_feature(value),
                Some(listing) => !is_in_force(listing, name, value),
                None => loader_file().is_some_and(|loader| !holds_name(&loader, name)),
            };
            ignored.extend(is_ignored.then(|| format!("{name}={value}")));
        }
    }
    ignored.join(":").try_into().ok()
}

/// The loader lists this one as it was given, whether it understood it or not.
const HWCAPS: &str = "glibc.cpu.hwcaps";

fn changes_no_feature(hwcaps: &str) -> bool {
    let features = |tunables: &str| {
        let listing = ask_loader("--list-diagnostics", tunables)?;
        let lines = listing.lines().filter(|line| line.starts_with("x86.cpu_features."));
        Some(lines.collect::<String>())
    };
    let plain = features("");
    plain.is_some() && plain == features(&format!("{HWCAPS}={hwcaps}"))
}

/// Without ERMS, glibc chooses functions that never read these thresholds.
fn needs_erms(name: &str) -> bool {
    [ThresholdKind::RepMovsb, ThresholdKind::RepStosb]
        .iter()
        .any(|kind| kind.tunable() == Some(name))
}

/// The listing has lines such as `glibc.cpu.x86_shstk: on` and `glibc.malloc.top_pad: 0x10 (min:
/// 0x0, max: 0xff)`. glibc keeps its default in place of a number that is out of range.
fn is_in_force(listing: &str, name: &str, value: &str) -> bool {
    let listed = listing.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
    let Some(listed) = listed.and_then(|rest| rest.split(' ').next()) else { return false };
    listed == value || number(value).is_some_and(|value| number(listed) == Some(value))
}

fn number(text: &str) -> Option<u64> {
    match text.to_lowercase().strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok(),
        None => u64::from_str_radix(text, if text.starts_with('0') { 8 } else { 10 }).ok(),
    }
}

/// A loader before 2.33 lists nothing, but its file holds the name of each tunable that it knows.
fn holds_name(loader: &[u8], name: &str) -> bool {
    loader.split(|&byte| byte == 0).any(|text| text.ends_with(name.as_bytes()))
}

fn loader_file() -> Option<Vec<u8>> {
    fs::read(host::file_of(c"__tls_get_addr")?).ok()
}

fn ask_loader(option: &str, tunables: &str) -> Option<String> {
    host::listing(option, Some(("GLIBC_TUNABLES", tunables.into())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loader_holds_the_whole_name_of_a_tunable_that_it_knows() {
        let loader = loader_file().unwrap();
        assert!(holds_name(&loader, "glibc.malloc.mmap_max"));
        assert!(!holds_name(&loader, "glibc.malloc.mmap"));
    }

    #[test]
    fn a_tunable_is_in_force_when_the_loader_lists_its_value() {
        let listing = "glibc.cpu.x86_shstk: on\n\
                       glibc.cpu.x86_rep_movsb_threshold: 0x840 (min: 0x100, max: 0xffff)\n";
        let threshold = |value| is_in_force(listing, "glibc.cpu.x86_rep_movsb_threshold", value);
        assert_eq!(["2112", "0x840", "04100"].map(threshold), [true; 3]);
        assert_eq!(["16", "2K"].map(threshold), [false; 2]);
        assert!(is_in_force(listing, "glibc.cpu.x86_shstk", "on"));
        assert!(!is_in_force(listing, "glibc.cpu.x86_rep_movsb", "2112"));
    }
}
