//! The host's C library: its build, its live thresholds, and what may have altered it.

use std::path::Path;
use std::{env, fs};

use object::read::elf::ElfFile64;
use object::{Endianness, Object};
use offsetbench_report::analysis::Tunable;
use offsetbench_report::glibc::Release;
use offsetbench_report::{LibcFacts, Size, Text};

use super::text_file::{field, read};
use super::{loader, package, tunables_conf};

pub(super) fn facts() -> Option<LibcFacts> {
    let library = loader::file_of(c"memcpy")?;
    let version = loader::libc_version();
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());

    let mut facts = LibcFacts::default();
    if version.is_some() {
        facts = thresholds(&ask_loader(None));
        let raised = thresholds(&ask_loader(Some(Tunable::REP_MOVSB_OFF)));
        // One that did not rise was not obeyed, and says nothing about how far it can go.
        facts.largest_rep_movsb_threshold =
            raised.rep_movsb_threshold.filter(|size| size.0 >= u64::from(i32::MAX.cast_unsigned()));
    }
    let musl = cfg!(target_env = "musl").then_some("musl");
    facts.kind = version.as_ref().map(|_| "glibc").or(musl).map(Text::lossy);
    facts.package = package::version(&library, version.as_deref()).as_deref().map(Text::lossy);
    facts.version = version.as_deref().map(Text::lossy);
    let configured =
        Release::of(&facts).is_some_and(Release::reads_tunables_conf) && is_configured();
    facts.tunables = Some(is_set("GLIBC_TUNABLES") || configured);
    facts.foreign = (!is_the_systems(&library)).then_some(true);
    let preloads =
        |list: String| list.lines().any(|line| !line.is_empty() && !line.starts_with('#'));
    let injects = is_set("LD_PRELOAD") || is_set("LD_AUDIT");
    facts.preload = Some(injects || read("/etc/ld.so.preload").is_some_and(preloads));
    Some(facts)
}

/// The GNU build id of the library whose file holds `bytes`, in hex.
pub(crate) fn build_id_in(bytes: &[u8]) -> Option<String> {
    Some(hex::encode(ElfFile64::<Endianness>::parse(bytes).ok()?.build_id().ok()??))
}

/// That of the loaded library.
pub(super) fn build_id() -> Option<Text> {
    Some(Text::lossy(&build_id_in(&fs::read(loader::file_of(c"memcpy")?).ok()?)?))
}

fn is_configured() -> bool {
    let (Ok(cache), Ok(program)) = (fs::read("/etc/ld.so.cache"), env::current_exe()) else {
        return false;
    };
    tunables_conf::applies_to(&cache, &program)
}

fn is_the_systems(library: &Path) -> bool {
    // NixOS and Guix keep every library in their store; on other systems a store holds extras.
    let is_in_store = library.starts_with("/nix/store") || library.starts_with("/gnu/store");
    package::is_in_system_folder(library)
        || is_in_store && Path::new("/run/current-system").exists()
}

/// What the loader lists, with `tunable` added to those in force. Empty if it lists nothing.
fn ask_loader(tunable: Option<Tunable>) -> String {
    let tunables = tunable.map(|tunable| loader::tunables_with(tunable.setting()));
    let ask = |option| loader::listing(option, tunables.clone());
    // Only the newer option prints the stop threshold.
    ["--list-diagnostics", "--list-tunables"].into_iter().find_map(ask).unwrap_or_default()
}

/// The listing also has the host name and the environment, so only named numbers are taken.
fn thresholds(listing: &str) -> LibcFacts {
    let threshold = |name: &str| {
        let value = field(listing, &format!("x86.cpu_features.{name}_threshold"), '=')
            .or_else(|| field(listing, &format!("glibc.cpu.x86_{name}_threshold"), ':'))?;
        u64::from_str_radix(value.split(' ').next()?.strip_prefix("0x")?, 16).ok().map(Size)
    };
    LibcFacts {
        rep_movsb_threshold: threshold("rep_movsb"),
        rep_movsb_stop_threshold: threshold("rep_movsb_stop"),
        non_temporal_threshold: threshold("non_temporal"),
        rep_stosb_threshold: threshold("rep_stosb"),
        memset_non_temporal_threshold: threshold("memset_non_temporal"),
        ..LibcFacts::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_listings_give_their_thresholds() {
        let newer = thresholds(
            "uname.nodename=\"alice\"\nx86.cpu_features.rep_movsb_stop_threshold=0x80000\n",
        );
        assert_eq!(newer.rep_movsb_stop_threshold, Some(Size(524_288)));
        let older =
            thresholds("glibc.cpu.x86_rep_movsb_threshold: 0x840 (min: 0x100, max: 0xff)\n");
        assert_eq!(
            (older.rep_movsb_threshold, older.rep_movsb_stop_threshold),
            (Some(Size(2112)), None)
        );
    }
}
