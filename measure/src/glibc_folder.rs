//! A glibc other than the system's, in an unpacked package or a build tree.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use offsetbench_report::trial::Digest;

use crate::host;

const LOADER: &str = "ld-linux-x86-64.so.2";
const LIBRARY: &str = "libc.so.6";
/// Where packages put their root folder, and where they put libraries beneath that.
const ROOTS: [&str; 2] = ["", "x86_64-conda-linux-gnu/sysroot"];
const LIBRARY_FOLDERS: [&str; 7] = [
    "",
    "lib64",
    "usr/lib64",
    "lib/x86_64-linux-gnu",
    "usr/lib/x86_64-linux-gnu",
    "lib",
    "usr/lib",
];
/// Where a build tree keeps the libraries beside libc.
const BUILD_TREE_FOLDERS: [&str; 5] = ["elf", "math", "dlfcn", "nptl", "rt"];

/// The folder that holds a build's libc, and its loader.
#[derive(Clone)]
pub(crate) struct GlibcFolder {
    folder: PathBuf,
    loader: PathBuf,
}

impl GlibcFolder {
    /// The error says why `top` is of no use.
    pub(crate) fn find(top: &Path) -> Result<Self, String> {
        let top = fs::canonicalize(top).map_err(|error| error.to_string())?;
        let folders =
            ROOTS.iter().flat_map(|root| LIBRARY_FOLDERS.map(|lib| top.join(root).join(lib)));
        let build = folders.filter(|folder| folder.join(LIBRARY).is_file()).find_map(|folder| {
            let loaders = [folder.join(LOADER), folder.join("elf").join(LOADER)];
            Some(Self { loader: loaders.into_iter().find(|loader| loader.is_file())?, folder })
        });
        build.ok_or_else(|| {
            format!(
                "found no {LIBRARY} with its {LOADER}; name an unpacked package or a build tree"
            )
        })
    }

    pub(crate) fn library(&self) -> io::Result<PathBuf> {
        fs::canonicalize(self.folder.join(LIBRARY))
    }

    /// The GNU build id of the library, or its SHA-256 if it was linked without one.
    pub(crate) fn build_id(&self) -> io::Result<Digest> {
        let bytes = fs::read(self.library()?)?;
        let id = host::build_id_in(&bytes).and_then(|id| id.try_into().ok());
        Ok(id.unwrap_or_else(|| Digest::sha256_of(&bytes)))
    }

    /// Starts this program again under this build's loader.
    pub(crate) fn this_program(&self) -> io::Result<Command> {
        let beside = BUILD_TREE_FOLDERS.map(|name| self.folder.join(name));
        let library_path = env::join_paths([&self.folder].into_iter().chain(&beside))
            .map_err(|_| io::Error::other("a loader cannot search a folder with a colon"))?;
        let mut command = Command::new(&self.loader);
        command.arg("--library-path").arg(library_path).arg(host::this_program_file()?);
        Ok(command)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_build_is_found_in_a_package_and_in_a_build_tree() {
        for (library_folder, loader_folder) in [
            ("usr/lib/x86_64-linux-gnu", "usr/lib/x86_64-linux-gnu"),
            ("x86_64-conda-linux-gnu/sysroot/lib64", "x86_64-conda-linux-gnu/sysroot/lib64"),
            ("", "elf"),
        ] {
            let top = tempfile::tempdir().unwrap();
            let top = fs::canonicalize(top.path()).unwrap();
            // A 32-bit library beside it has no such loader.
            for (folder, file) in
                [("lib", LIBRARY), (library_folder, LIBRARY), (loader_folder, LOADER)]
            {
                assert!(GlibcFolder::find(&top).is_err());
                fs::create_dir_all(top.join(folder)).unwrap();
                fs::write(top.join(folder).join(file), "").unwrap();
            }
            let build = GlibcFolder::find(&top).unwrap();
            assert_eq!(build.folder, top.join(library_folder));
            assert_eq!(build.loader, top.join(loader_folder).join(LOADER));
        }
    }
}
