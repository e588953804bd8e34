//! Which of a report's own words may stand on a shared page from the first run.
//!
//! Each test admits what real machines report, and leaves no room for a message. Whatever fails it
//! is shown once several networks have reported it. Brands are tested by [`crate::products`].

use crate::derive::BUILD_ID_DIGITS;

/// As the client shortens the names in `os-release`.
const DISTRIBUTIONS: &[&str] = &[
    "AlmaLinux",
    "Alpine Linux",
    "Amazon Linux",
    "Arch Linux",
    "Artix Linux",
    "Bazzite",
    "CachyOS",
    "CachyOS Linux",
    "CentOS Linux",
    "CentOS Stream",
    "Chimera",
    "Clear Linux OS",
    "Debian",
    "Devuan",
    "elementary OS",
    "EndeavourOS",
    "Fedora",
    "Fedora Linux",
    "Garuda Linux",
    "Gentoo",
    "Guix System",
    "Kali",
    "KDE neon",
    "Linux Mint",
    "LMDE",
    "Mageia",
    "Manjaro Linux",
    "Microsoft Azure Linux",
    "NixOS",
    "Nobara Linux",
    "openEuler",
    "openSUSE Leap",
    "openSUSE Tumbleweed",
    "Oracle Linux Server",
    "Pop!_OS",
    "Red Hat Enterprise Linux",
    "Rocky Linux",
    "Slackware",
    "SLES",
    "Solus",
    "SteamOS",
    "Ubuntu",
    "Void",
    "Wolfi",
    "Zorin OS",
];

/// The letters that packagers put between the numbers of a version.
const VERSION_TAGS: &[&str] = &[
    "alma", "amzn", "azl", "b", "bpo", "build", "deb", "el", "esm", "fc", "git", "kali", "lp",
    "mga", "oe", "p", "pop", "r", "rocky", "u", "ubuntu",
];

/// Such as "Ubuntu 24.04".
pub(super) fn is_distribution(text: &str) -> bool {
    let is_release = |release: &str| is_dotted_number(release, 3, 4);
    match text.rsplit_once(' ') {
        Some((name, release)) if is_release(release) => DISTRIBUTIONS.contains(&name),
        _ => DISTRIBUTIONS.contains(&text),
    }
}

/// Such as "glibc 2.35-0ubuntu3.8", "glibc 2.41+r48+g5cb575ca9a3d-1" or "glibc 2.39 build 0a1b2c3d4e5f".
pub(super) fn is_libc_build(text: &str) -> bool {
    const LONGEST_VERSION: usize = 40;
    let Some((kind, version)) = text.split_once(' ') else {
        return matches!(text, "glibc" | "musl");
    };
    let (version, build_id) = version.split_once(" build ").unwrap_or((version, ""));
    let mut parts = version.split(['-', '+', '~', '_']);
    let release = parts.next().unwrap_or_default();
    matches!(kind, "glibc" | "musl")
        && version.len() <= LONGEST_VERSION
        && build_id.len() <= BUILD_ID_DIGITS
        && build_id.bytes().all(|byte| byte.is_ascii_hexdigit())
        && is_dotted_number(release, 3, 4)
        && parts.flat_map(|part| part.split('.')).all(is_version_part)
}

fn is_version_part(part: &str) -> bool {
    let is_commit = part.strip_prefix('g').is_some_and(|hash| {
        (7..=12).contains(&hash.len()) && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
    });
    let mut tags = part.split(|c: char| c.is_ascii_digit()).filter(|tag| !tag.is_empty());
    is_commit || tags.all(|tag| VERSION_TAGS.contains(&tag))
}

/// Such as "Linux 6.8".
pub(super) fn is_kernel(text: &str) -> bool {
    text.strip_prefix("Linux ").is_some_and(|series| is_dotted_number(series, 2, 3))
}

pub(super) fn is_huge_page_setting(text: &str) -> bool {
    matches!(text, "always" | "madvise" | "never")
}

fn is_dotted_number(text: &str, most_parts: usize, most_digits: usize) -> bool {
    let is_number = |part: &str| {
        (1..=most_digits).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit())
    };
    text.split('.').count() <= most_parts && text.split('.').all(is_number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_real_machines_report_is_familiar() {
        for distro in ["Debian 12", "Ubuntu 24.04", "Arch Linux", "Alpine Linux 3.20.3"] {
            assert!(is_distribution(distro), "{distro}");
        }
        for version in [
            "2.36",
            "2.36-9+deb12u14",
            "2.35-0ubuntu3.8",
            "2.34-125.el9_5.1",
            "2.40-17.fc41",
            "2.41+r48+g5cb575ca9a3d-1",
            "2.34-117.amzn2023.0.1",
            "2.38-150600.14.20.3",
            "2.40-r8",
            "2.39 build 0a1b2c3d4e5f",
        ] {
            assert!(is_libc_build(&format!("glibc {version}")), "{version}");
        }
        assert!(is_libc_build("musl 1.2.5-r0"));
    }

    #[test]
    fn a_message_is_not_familiar_in_any_field() {
        for message in ["buy now", "example.com", "pills4u", "4u.biz", "Debіan"] {
            assert!(!is_distribution(message) && !is_distribution(&format!("Debian {message}")));
            assert!(!is_libc_build(&format!("glibc 2.36-{message}")), "{message}");
            assert!(!is_libc_build(&format!("{message} 2.36")), "{message}");
            assert!(!is_libc_build(&format!("glibc 2.36 build {message}")), "{message}");
            assert!(!is_kernel(&format!("Linux {message}")));
        }
    }
}
