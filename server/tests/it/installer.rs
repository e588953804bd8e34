use std::fs;
use std::os::unix::fs::{PermissionsExt, chown, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::harness::{Ran, Site, run};

const TOOLS: &str = "sh uname mkdir chmod mv rm id grep head cut cat";

/// A server whose client builds are scripts, and a machine that has only the chosen tools.
struct Stage {
    site: Site,
    root: TempDir,
}

fn executable(path: &Path, body: &str) {
    fs::remove_file(path).ok();
    fs::write(path, format!("#!/bin/sh\n{body}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

fn which(tool: &str) -> PathBuf {
    let found = std::env::split_paths(&std::env::var_os("PATH").unwrap())
        .map(|folder| folder.join(tool))
        .find(|path| path.exists());
    found.unwrap_or_else(|| panic!("{tool} is not installed: run scripts/test"))
}

impl Stage {
    fn new(arguments: &[&str]) -> Self {
        let root = TempDir::new().unwrap();
        executable(&root.path().join("offsetbench"), r#"echo "gnu ran $# $*""#);
        let site = Site::start_with(
            &[&["--client-dir", root.path().to_str().unwrap()], arguments].concat(),
        );
        let stage = Self { site, root };
        stage.reset("curl sha256sum");
        stage
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    fn reset(&self, tools: &str) {
        for folder in ["tools", "my home"].map(|name| self.path(name)) {
            fs::remove_dir_all(&folder).ok();
            fs::create_dir(folder).unwrap();
        }
        TOOLS
            .split(' ')
            .chain(tools.split_whitespace())
            .for_each(|tool| symlink(which(tool), self.path("tools").join(tool)).unwrap());
        fs::write(self.path("install.sh"), self.site.get("/install.sh").is(200).body).unwrap();
    }

    fn shell(&self, line: &str) -> Ran {
        let mut command = Command::new(which("sh"));
        command.args(["-c", line]).env_clear().current_dir(self.root.path());
        // A temporary folder that cannot be used at all covers a `noexec` one.
        run(command
            .env("PATH", self.path("tools"))
            .env("HOME", self.path("my home"))
            .env("TMPDIR", "/proc"))
    }

    fn install(&self) -> Ran {
        self.shell("cat install.sh | sh -s -- --suite 'a b'")
    }

    fn installed(&self) -> Vec<String> {
        let files = fs::read_dir(self.path("my home/.local/bin")).into_iter().flatten();
        files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect()
    }
}

#[test]
fn the_one_line_takes_a_stranger_to_a_published_run_and_delete_takes_it_back() {
    let (site, home) = (Site::start(), TempDir::new().unwrap());
    let shell = |line: String| {
        run(Command::new("sh")
            .args(["-c", &line])
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", home.path()))
    };
    let line = site.get("/").select(".install code").remove(0);
    // An answer that is typed before the prompt is discarded, so this one waits for it.
    let ran = shell(format!(
        "cd; (for _ in $(seq 900); do grep -qsF '[y/N]' screen && break; sleep 0.1; done; echo y) |
         script -qfec '{line} -s -- --suite offset-read' screen"
    ));
    ran.ends(true, "Publish this run? [y/N]");
    let url = ran.text.split("Published at ").nth(1).unwrap().split_whitespace().next().unwrap();
    site.get(url).is(200).has("read() and write()");
    shell(format!("~/.local/bin/offsetbench delete {}", url.rsplit('/').next().unwrap()))
        .ends(true, "is deleted");
    site.get(url).is(410);
}

#[test]
#[ignore = "needs dash, BusyBox and wget"]
fn it_works_in_each_shell_with_each_downloader_and_checksum_tool() {
    let stage = Stage::new(&[]);
    for (shell, tools) in [
        ("dash", "dash curl sha256sum"),
        ("bash", "bash wget openssl"),
        ("busybox sh", "busybox wget"),
    ] {
        stage.reset(tools);
        let ran = stage.shell(&format!("cat install.sh | {shell} -s -- --suite 'a b'"));
        ran.ends(true, "gnu ran 2 --suite a b");
        ran.ends(true, "to remove it");
        assert_eq!(stage.installed(), ["offsetbench"]);
        assert_eq!(
            fs::read_to_string(stage.path("my home/.local/state/offsetbench/server"))
                .unwrap()
                .trim(),
            stage.site.url
        );
    }
    stage.reset("sha256sum");
    let confined =
        r#"for word; do case $word in -o*|-O|--output*) exit 23;; esac; done; exec CURL "$@""#;
    executable(
        &stage.path("tools/curl"),
        &confined.replace("CURL", which("curl").to_str().unwrap()),
    );
    stage.install().ends(true, "gnu ran");
}

#[test]
#[ignore = "takes long: it starts a shell for each byte"]
fn a_script_that_is_cut_off_at_any_byte_runs_nothing() {
    let stage = Stage::new(&[]);
    // The first thing that the script does is call `uname`.
    executable(&stage.path("tools/uname"), "echo >> ran");
    let length = fs::read_to_string(stage.path("install.sh")).unwrap().trim_end().len();
    stage.shell(&format!("n=0; while [ $n -lt {length} ]; do head -c $n install.sh | sh 2>/dev/null; n=$((n + 1)); done"));
    assert!(!stage.path("ran").exists());
    stage.install();
    assert!(stage.path("ran").exists());
}

#[test]
fn a_download_that_is_cut_off_or_wrong_or_cannot_be_checked_installs_nothing() {
    let stage = Stage::new(&[]);
    for (curl, words) in
        [("echo '#!/bin/sh'; exit 18", "cannot download"), ("echo '#!/bin/sh'", "wrong checksum")]
    {
        executable(&stage.path("tools/curl"), curl);
        stage.install().ends(false, words);
        assert_eq!(stage.installed(), [""; 0]);
    }
    for (tools, words) in [("curl", "needed to check the download"), ("sha256sum", "curl or wget")]
    {
        stage.reset(tools);
        stage.install().ends(false, words);
    }
}

#[test]
fn running_it_again_upgrades_to_the_first_build_that_runs() {
    let stage = Stage::new(&[]);
    stage.install().ends(true, "gnu ran");
    executable(&stage.path("offsetbench-x86_64-linux-gnu"), "exit 127");
    executable(&stage.path("offsetbench-x86_64-linux-static"), "echo static ran");
    fs::write(stage.path("install.sh"), stage.site.get("/install.sh").body).unwrap();
    stage.install().ends(true, "static ran");
    assert_eq!(stage.installed(), ["offsetbench"]);
    stage.site.get("/download/install.sh").is(404);
}

#[test]
fn a_stub_loader_is_not_blamed_on_the_mount() {
    let stage = Stage::new(&[]);
    let stub = "echo 'Could not start dynamically linked executable' >&2; exit 127";
    executable(&stage.path("offsetbench-x86_64-linux-gnu"), stub);
    stage.reset("curl sha256sum");
    let ran = stage.install();
    ran.ends(
        false,
        "(Could not start dynamically linked executable), and this server has no static",
    );
    assert!(!ran.text.contains("noexec"));

    // A file that cannot be made executable is what a noexec mount amounts to.
    executable(&stage.path("tools/chmod"), "exit 0");
    stage.install().ends(false, "is it mounted noexec?");
    assert_eq!(stage.installed(), [""; 0]);
}

#[test]
fn it_says_when_its_folder_is_not_on_the_path_and_to_delete_runs_before_the_key() {
    let stage = Stage::new(&[]);
    let off_path = stage.install();
    off_path.ends(true, "is not on your PATH; start it as ~/.local/bin/offsetbench");
    off_path
        .ends(true, "~/.local/bin/offsetbench delete --all\noffsetbench: then delete that file");

    let on_path = stage.shell(r#"PATH=$PATH:$HOME/.local/bin; cat install.sh | sh"#);
    on_path.ends(true, "what you published: offsetbench delete --all");
    assert!(!on_path.text.contains("PATH"));
}

#[test]
fn without_home_it_uses_the_accounts_own() {
    let stage = Stage::new(&[]);
    executable(
        &stage.path("tools/grep"),
        &format!("echo 'me:x:1:1::{}:/bin/sh'", stage.path("my home").display()),
    );
    stage.shell("unset HOME; cat install.sh | sh").ends(true, "gnu ran");
    executable(&stage.path("tools/grep"), "exit 1");
    stage.shell("unset HOME; cat install.sh | sh").ends(false, "HOME is not set");
}

#[test]
fn a_folder_that_cannot_be_written_is_not_blamed_on_the_download() {
    let stage = Stage::new(&[]);
    let full_disk = stage.shell("trap '' XFSZ; ulimit -f 0; cat install.sh | sh");
    full_disk.ends(false, "offsetbench: cannot write to");
    assert!(stage.installed().is_empty());

    stage.reset("curl sha256sum");
    fs::write(stage.path("my home/.local"), "").unwrap();
    stage.install().ends(false, "offsetbench: cannot write to");
}

#[test]
fn under_sudo_it_leaves_the_users_home_alone() {
    let stage = Stage::new(&[]);
    let roots_home = stage.path("root");
    fs::create_dir(&roots_home).unwrap();
    executable(&stage.path("tools/id"), "echo 0");
    let account = format!("echo 'root:x:0:0::{}:/bin/sh'", roots_home.display());
    executable(&stage.path("tools/grep"), &account);
    // Only root can give a folder away. To anyone else, /proc is another user's already.
    let given_away = chown(stage.path("my home"), Some(65534), None);
    let home = if given_away.is_ok() { stage.path("my home") } else { "/proc".into() };

    let ran = stage.shell(&format!("export HOME='{}'; cat install.sh | sh", home.display()));
    ran.ends(true, "is another user's");
    assert!(roots_home.join(".local/bin/offsetbench").exists());
    assert!(!home.join(".local").exists());
}

#[test]
fn another_platform_plain_http_or_no_builds_gets_one_sentence() {
    let stage = Stage::new(&[]);
    executable(&stage.path("tools/uname"), r#"[ "$1" = -s ] && echo Darwin || echo arm64"#);
    assert_eq!(
        stage.install().text,
        "offsetbench: this is Darwin on arm64, but rep movsb can be measured only on x86-64 Linux.\n"
    );

    fs::remove_file(stage.path("offsetbench")).unwrap();
    stage.reset("curl sha256sum");
    stage.install().ends(false, "no client builds");
    stage.site.get("/").has("no client builds");

    let plain = Stage::new(&["--public-url", "http://site.test"]);
    executable(&plain.path("tools/curl"), "exit 1");
    plain.install().ends(false, "plain HTTP");
    Stage::new(&["--public-url", "http://site.test", "--allow-http"])
        .site
        .get("/install.sh")
        .has("obstacle=''");
}
