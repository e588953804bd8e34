//! Short names for libc builds.

use crate::cohort::natural_order;

/// Names builds by their release, as "2.36" for `glibc 2.36-9+deb12u14`. A release that is also
/// among `others` has been patched somewhere, so its builds keep their whole version.
pub(crate) fn releases(builds: &[String], others: &[String]) -> Vec<String> {
    let name = |build: &String| {
        let is_patched = others.iter().any(|other| release(other) == release(build));
        let name = if is_patched { build } else { release(build) };
        name.strip_prefix("glibc ").unwrap_or(name).to_owned()
    };
    let mut names: Vec<_> = builds.iter().map(name).collect();
    names.sort_by_cached_key(|name| natural_order(name));
    names.dedup();
    names
}

fn release(build: &str) -> &str {
    build.split(['-', '+', '~']).next().unwrap_or(build)
}

#[cfg(test)]
mod tests {
    use super::releases;

    #[test]
    fn a_release_stands_for_its_builds_unless_they_differ() {
        let exposed =
            ["glibc 2.39-0ubuntu1", "glibc 2.9", "glibc 2.36-8", "glibc 2.36-9", "musl 1.2.5-r0"];
        let names = releases(&exposed.map(String::from), &["glibc 2.39-0ubuntu8".into()]);
        assert_eq!(names, ["2.9", "2.36", "2.39-0ubuntu1", "musl 1.2.5"]);
    }
}
