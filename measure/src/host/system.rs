//! The operating system's facts. Each is a version, a flag or one of the kernel's own words.

use std::path::Path;
use std::{env, fs};

use offsetbench_report::{SystemFacts, Text};

use super::text_file::{field, read};
use super::{c_library, limits};

pub(crate) fn system_facts(cpu: usize) -> SystemFacts {
    let text = |value: Option<&str>| value.filter(|value| !value.is_empty()).map(Text::lossy);
    let release = kernel_release();
    let os_release = read("/etc/os-release").or_else(|| read("/usr/lib/os-release"));
    let huge_pages = read("/sys/kernel/mm/transparent_hugepage/enabled");
    let governor = read(format!("/sys/devices/system/cpu/cpu{cpu}/cpufreq/scaling_governor"));
    let status = read("/proc/self/status").unwrap_or_default();
    let quota = limits::cpu_quota_percent();

    let mut facts = SystemFacts::default();
    facts.kernel = text(Some(&release));
    facts.distro = text(os_release.as_deref().and_then(distribution).as_deref());
    facts.environment = text(Some(environment(&release)));
    facts.libc = c_library::facts();
    facts.transparent_hugepages =
        text(huge_pages.as_deref().and_then(|choices| choices.split(['[', ']']).nth(1)));
    facts.governor = text(governor.as_deref());
    facts.on_battery = on_battery(Path::new("/sys/class/power_supply"));
    facts.cpu_quota = quota.map(|percent| percent.is_some());
    facts.cpu_quota_percent = quota.flatten();
    facts.smt = read("/sys/devices/system/cpu/smt/active").map(|active| active == "1");
    facts.speculative_store_bypass = text(field(&status, "Speculation_Store_Bypass", ':'));
    facts.traced = field(&status, "TracerPid", ':').map(|tracer| tracer != "0");
    facts.mitigations_off =
        read("/proc/cmdline").map(|line| line.split(' ').any(|word| word == "mitigations=off"));
    if facts.libc.as_ref().is_some_and(|libc| libc.foreign == Some(true)) {
        mark_libc_foreign(&mut facts);
    }
    facts
}

/// Servers name a build by its distribution and package, and these are the system's.
pub(crate) fn mark_libc_foreign(facts: &mut SystemFacts) {
    facts.distro = None;
    if let Some(libc) = &mut facts.libc {
        libc.foreign = Some(true);
        libc.package = None;
        libc.build_id = c_library::build_id();
    }
}

pub(super) fn kernel_release() -> String {
    rustix::system::uname().release().to_string_lossy().into_owned()
}

/// Not `PRETTY_NAME`, where image builders put their own words.
fn distribution(os_release: &str) -> Option<String> {
    let value = |key| field(os_release, key, '=').map(|quoted| quoted.trim_matches(['"', '\'']));
    let name = value("NAME")?.trim_end_matches(" GNU/Linux");
    // Rolling distributions put a build's date or number in the version.
    let is_release = |version: &&str| version.split(['.', '_']).all(|part| part.len() <= 4);
    Some(
        value("VERSION_ID")
            .filter(is_release)
            .map_or(name.into(), |version| format!("{name} {version}")),
    )
}

fn environment(kernel_release: &str) -> &'static str {
    let marked = ["/.dockerenv", "/run/.containerenv", "/run/systemd/container"];
    if kernel_release.contains("microsoft-standard") {
        "wsl2"
    } else if marked.iter().any(|path| Path::new(path).exists())
        || ["container", "KUBERNETES_SERVICE_HOST"].iter().any(|name| env::var_os(name).is_some())
    {
        "container"
    } else {
        "neither"
    }
}

fn on_battery(supplies: &Path) -> Option<bool> {
    let mut supplies = fs::read_dir(supplies).ok()?.flatten().map(|entry| entry.path());
    Some(supplies.any(|supply| {
        let is = |file, value| read(supply.join(file)).as_deref() == Some(value);
        // A mouse's battery has the scope "Device".
        is("type", "Battery") && is("status", "Discharging") && !is("scope", "Device")
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_distribution_is_its_name_and_release_only() {
        let debian = "PRETTY_NAME=\"Alice's image\"\nNAME=\"Debian GNU/Linux\"\nVERSION_ID=\"12\"";
        assert_eq!(distribution(debian).unwrap(), "Debian 12");
        assert_eq!(
            distribution("NAME='Arch Linux'\nVERSION_ID=20261220.0.1").unwrap(),
            "Arch Linux"
        );
    }

    #[test]
    fn only_the_machines_own_battery_counts() {
        let supplies = tempfile::tempdir().unwrap();
        for (name, scope, expected) in [("mouse", "Device", false), ("BAT0", "System", true)] {
            let supply = supplies.path().join(name);
            fs::create_dir(&supply).unwrap();
            for (file, value) in
                [("type", "Battery\n"), ("status", "Discharging\n"), ("scope", scope)]
            {
                fs::write(supply.join(file), value).unwrap();
            }
            assert_eq!(on_battery(supplies.path()), Some(expected));
        }
        assert_eq!(on_battery(&supplies.path().join("hidden")), None);
    }
}
