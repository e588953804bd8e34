//! In each language, the user's own function is on screen. Every distance counts as slow here, since
//! each runtime puts its buffers elsewhere.

use std::fs;

use super::workshop::Workshop;

/// Each program reads the file `data` again and again, in a function named `load`.
fn names_its_own(file: &str, source: &str, build: &str, command: &str, frame: &str) -> Workshop {
    let workshop = Workshop::new();
    fs::write(workshop.path(file), source).unwrap();
    workshop.run(&format!("head -c 16M /dev/zero >data; {build}")).ends(0, "");
    let checked = workshop.check(&format!("check_all_distances -- {command}"));
    checked.says(frame);
    assert!(!checked.ran.err.contains("To see your"), "{}", checked.ran.err);
    workshop
}

#[test]
fn cpp_is_named_past_its_standard_library() {
    let source = r#"#include <fstream>
        #include <vector>
        __attribute__((noinline)) void load(std::vector<char> &buffer) {
            std::ifstream("data").read(buffer.data(), buffer.size());
        }
        int main() {
            std::vector<char> buffer(16 << 20);
            for (int round = 0; round < 60; round++) load(buffer);
        }"#;
    names_its_own("job.cpp", source, "c++ -O2 -g job.cpp -o job", "./job", "(job.cpp:4)");
}

#[test]
fn rust_is_named_past_its_standard_library() {
    let source = r#"use std::io::Read;
        fn load(buffer: &mut [u8]) {
            std::fs::File::open("data").unwrap().read_exact(buffer).unwrap();
        }
        fn main() {
            let mut buffer = vec![0; 16 << 20];
            (0..60).for_each(|_| load(&mut buffer));
        }"#;
    // The test's own home folder has no toolchain in it.
    let rustc = std::path::Path::new(env!("CARGO")).with_file_name("rustc");
    let build = format!("'{}' -O -g job.rs", rustc.display());
    let workshop = names_its_own("job.rs", source, &build, "./job", "load (job.rs:3)");
    workshop.check("check_all_distances -- ./job").says(" frames of libraries)");
    workshop.check("check_all_distances --verbose -- ./job").says("read_exact");
}

#[test]
#[ignore = "needs Go"]
fn go_is_named_though_it_is_stripped() {
    let source = r#"package main
        import "os"
        //go:noinline
        func load(buffer []byte) {
            file, _ := os.Open("data")
            file.Read(buffer)
            file.Close()
        }
        func main() {
            buffer := make([]byte, 16<<20)
            for round := 0; round < 60; round++ { load(buffer) }
        }"#;
    let build = "go build -ldflags '-s -w' job.go";
    names_its_own("job.go", source, build, "./job", "main.load (job.go:6)");
    // A C linker puts its own code before Go's.
    let build = "go build -buildmode=pie -ldflags '-s -w -linkmode=external' job.go";
    let workshop = names_its_own("job.go", source, build, "./job", "main.load (job.go:6)");
    workshop.check("check_all_distances -- ./job").says("Go does not take its buffers from malloc");
}

#[test]
#[ignore = "needs a JDK, 17 or later"]
fn java_is_named_under_the_flags_that_are_advised() {
    let source = r#"public class Job {
            static void load(java.io.InputStream file, byte[] buffer) throws Exception {
                while (file.read(buffer) > 0) {}
            }
            public static void main(String[] arguments) throws Exception {
                byte[] buffer = new byte[262144];
                for (int round = 0; round < 150; round++) {
                    try (var file = new java.io.FileInputStream("data")) { load(file, buffer); }
                }
            }
        }"#;
    let flags = [
        "-XX:+PreserveFramePointer",
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:+DumpPerfMapAtExit",
        "-XX:CompileThresholdScaling=0.01",
    ];
    let command = format!("java {} Job", flags.join(" "));
    let workshop = names_its_own("Job.java", source, "javac Job.java", &command, "<- Job.");
    let plain = workshop.check("check_all_distances -- java Job");
    flags.into_iter().for_each(|flag| plain.says(flag));
}

#[test]
#[ignore = "needs Node"]
fn javascript_is_named_under_the_flags_that_are_advised() {
    let source = r#"const fs = require("fs");
        function load(buffer) { fs.readSync(fs.openSync("data"), buffer); }
        const buffer = Buffer.alloc(16 << 20);
        for (let round = 0; round < 60; round++) load(buffer);"#;
    let flags = "--perf-basic-prof --interpreted-frames-native-stack";
    let workshop =
        names_its_own("job.js", source, "", &format!("node {flags} job.js"), "load (job.js:2)");
    workshop.check("check_all_distances -- node job.js").says(flags);
}

#[test]
#[ignore = "needs Python 3.12 or later, as python3.12 or in TEST_PYTHON"]
fn python_is_named_under_the_flag_that_is_advised() {
    let source = "def load(buffer):\n    open('data', 'rb').readinto(buffer)\n\
                  buffer = bytearray(16 << 20)\nfor _ in range(60): load(buffer)";
    let python = std::env::var("TEST_PYTHON").unwrap_or("python3.12".into());
    let workshop =
        names_its_own("job.py", source, "", &format!("{python} -X perf job.py"), "load (job.py)");
    workshop.check(&format!("check_all_distances -- {python} job.py")).says("-X perf");
}
