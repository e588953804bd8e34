//! Commands for a POSIX shell.

use super::table::WIDTH;

/// Adds `setting` to `GLIBC_TUNABLES` and keeps what is there. It goes last, because of two values
/// for one tunable glibc takes the later.
pub fn export_line(setting: &str) -> String {
    appending_export("GLIBC_TUNABLES", setting)
}

/// For a variable that holds a list with colons.
pub(super) fn appending_export(variable: &str, item: &str) -> String {
    format!("export {variable}=\"${{{variable}:+${variable}:}}{item}\"")
}

/// Indented commands of at most [`WIDTH`] columns, which still run when pasted.
pub fn command_for_mail(commands: &str) -> String {
    commands.lines().map(continued).collect()
}

/// Breaks after a space, or inside a list of tunables. A line that continues a word is not
/// indented, since the shell would take the spaces as part of it.
fn continued(command: &str) -> String {
    let mut text = String::new();
    let mut line = String::from("  ");
    for piece in command.split_inclusive([' ', ':', '}']) {
        let is_too_long = line.len() + piece.len() + "\\".len() > WIDTH;
        if is_too_long && !line.trim().is_empty() {
            let indent = if line.ends_with(' ') { "    " } else { "" };
            text += &format!("{line}\\\n");
            line = indent.to_owned();
        }
        line += piece;
    }
    format!("{text}{line}\n")
}
