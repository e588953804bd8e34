//! The distribution's version of the C library. Backports make it say more than the upstream one.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use super::text_file::{field, read};

/// A library from anywhere else is not the packaged one.
pub(super) fn is_in_system_folder(library: &Path) -> bool {
    ["/lib", "/lib64", "/usr/lib", "/usr/lib64"].iter().any(|folder| library.starts_with(folder))
}

pub(super) fn version(library: &Path, upstream: Option<&str>) -> Option<String> {
    if !is_in_system_folder(library) {
        return None;
    }
    let version = match upstream {
        Some(_) => read("/var/lib/dpkg/status")
            .and_then(|status| dpkg(&status))
            .or_else(|| folder_named("/var/lib/pacman/local"))
            .or_else(|| folder_named("/var/db/pkg/sys-libs"))
            .or_else(|| rpm(library))?,
        None => apk(&read("/lib/apk/db/installed")?)?,
    };
    version.starts_with(upstream.unwrap_or_default()).then_some(version)
}

fn dpkg(status: &str) -> Option<String> {
    let is = |entry: &str, key, value| field(entry, key, ':') == Some(value);
    let entry = status
        .split("\n\n")
        .find(|entry| is(entry, "Package", "libc6") && is(entry, "Architecture", "amd64"))?;
    field(entry, "Version", ':').map(str::to_owned)
}

fn apk(installed: &str) -> Option<String> {
    let entry = installed.split("\n\n").find(|entry| field(entry, "P", ':') == Some("musl"))?;
    field(entry, "V", ':').map(str::to_owned)
}

/// pacman and Portage keep a folder `glibc-VERSION`.
fn folder_named(database: &str) -> Option<String> {
    fs::read_dir(database).ok()?.flatten().find_map(|entry| {
        let version = entry.file_name().to_str()?.strip_prefix("glibc-")?.to_owned();
        version.starts_with(|c: char| c.is_ascii_digit()).then_some(version)
    })
}

fn rpm(library: &Path) -> Option<String> {
    let mut query = Command::new("rpm");
    query.args(["--query", "--queryformat", "%{VERSION}-%{RELEASE}\n", "--file"]).arg(library);
    let output =
        query.stdin(Stdio::null()).output().ok().filter(|output| output.status.success())?;
    String::from_utf8(output.stdout).ok()?.lines().next().map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dpkg_gives_the_64_bit_library() {
        let entry = |name, architecture, version| {
            format!("Package: {name}\nArchitecture: {architecture}\nVersion: {version}\n")
        };
        let entries = [
            entry("libc6-dev", "amd64", "1"),
            entry("libc6", "i386", "2"),
            entry("libc6", "amd64", "2.36-9+deb12u14"),
        ];
        assert_eq!(dpkg(&entries.join("\n")).unwrap(), "2.36-9+deb12u14");
    }

    #[test]
    fn a_library_outside_the_system_has_no_package() {
        assert_eq!(version(Path::new("/opt/glibc/lib/libc.so.6"), Some("2")), None);
    }
}
