//! Writes files that appear whole or not at all, with mode 0600, and names files after servers.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::server_url::ServerUrl;

pub(crate) fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let staged = stage(path, bytes)?;
    staged.as_file().sync_all()?;
    staged.persist(path)?;
    Ok(())
}

/// Leaves a file that is there already as it is.
pub(super) fn write_unless_present(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let staged = stage(path, bytes)?;
    staged.as_file().sync_all()?;
    match staged.persist_noclobber(path) {
        Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}

/// Does not wait for the disk. This is for what may be lost in a crash.
pub(super) fn write_lazily(path: &Path, bytes: &[u8]) -> io::Result<()> {
    stage(path, bytes)?.persist(path)?;
    Ok(())
}

/// Whether a file could be written in `folder`. Leaves nothing behind, not even the folder.
pub(super) fn check_writable(folder: &Path) -> io::Result<()> {
    let nearest = folder.ancestors().find(|path| path.symlink_metadata().is_ok()).unwrap_or(folder);
    stage(&nearest.join("probe"), b"probe").map(drop)
}

fn stage(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let staged = NamedTempFile::new_in(folder)?;
    // Through the file, whose errors do not name a temporary path that the user never sees.
    staged.as_file().write_all(bytes)?;
    Ok(staged)
}

/// No two addresses share a name.
pub(super) fn name_for(server: &ServerUrl) -> String {
    server.as_str().replace('%', "%25").replace('/', "%2F").replace(':', "%3A")
}

/// The reverse of [`name_for`].
pub(super) fn server_named(name: &str) -> Option<ServerUrl> {
    name.replace("%3A", ":").replace("%2F", "/").replace("%25", "%").parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_name_gives_its_server_back() {
        for address in ["https://example.org", "http://[::1]:8080/a%2Fb/%253A@c"] {
            let server = address.parse().unwrap();
            assert_eq!(server_named(&name_for(&server)), Some(server));
        }
    }
}
