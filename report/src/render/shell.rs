//! Commands for a POSIX shell.

/// Adds `setting` to `GLIBC_TUNABLES` and keeps what is there. It goes last, because of two values
/// for one tunable glibc takes the later.
pub fn export_line(setting: &str) -> String {
    appending_export("GLIBC_TUNABLES", setting)
}

/// For a variable that holds a list with colons.
pub(super) fn appending_export(variable: &str, item: &str) -> String {
    format!("export {variable}=\"${{{variable}:+${variable}:}}{item}\"")
}
