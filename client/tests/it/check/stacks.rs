//! Sites are named, without frame pointers.

use std::fs;

use super::workshop::Workshop;

const COPY: &str = "check -- ./copier movsb 16 100 0.2";

#[test]
fn debug_information_gives_files_lines_and_inlined_functions() {
    let workshop = Workshop::new();
    let checked = workshop.check(COPY);
    assert_eq!(checked.functions()[..3], ["copy_memory", "copy_a_batch", "work"]);
    let source = fs::read_to_string(workshop.path("copier.c")).unwrap();
    let line = source.lines().position(|line| line.contains("rep movsb")).unwrap() + 1;
    assert_eq!(checked.stack()[0]["line"], line);
    checked.says(&format!("copy_memory (copier.c:{line})"));
}

#[test]
fn stripped_code_gives_offsets_that_addr2line_takes() {
    let workshop = Workshop::new();
    for linking in ["-pie", "-no-pie", "-static"] {
        workshop.build(&format!("cc {linking} copier.c -o whole"));
        let checked = workshop.check(&format!("strip whole -o copier; {COPY}"));
        let offsets = checked.stack()[..2].iter().map(|frame| {
            assert!(frame["function"].is_null() && frame["object"] == "copier");
            format!("{:#x}", frame["offset"].as_u64().unwrap())
        });
        let offsets: Vec<_> = offsets.collect();
        let id = workshop.run("readelf -n whole | awk '/Build ID/ { printf $3 }'").out;
        checked.says(&format!("copier+{} (build id {id})", offsets[0]));
        let named = workshop.run(&format!("addr2line -fe whole {} | grep -v :", offsets.join(" ")));
        assert_eq!(named.out, "copy_a_batch\nwork\n", "{linking}");
    }
}

#[test]
fn compressed_debug_information_is_found_in_a_file_of_its_own() {
    let checked = Workshop::new().check(&format!(
        "objcopy --only-keep-debug --compress-debug-sections=zlib copier copier.debug
         objcopy --strip-all --add-gnu-debuglink=copier.debug copier; {COPY}"
    ));
    checked.says("copy_memory (copier.c:");
}

#[test]
fn names_are_demangled_and_stay_text() {
    let workshop = Workshop::new();
    workshop.build("cc copier.c -o whole");
    let names = "--redefine-sym copy_a_batch=_ZN5store4Page4copyEi \
                 --redefine-sym work=$'evil\\e[2J\\nname'";
    let checked = workshop.check(&format!("objcopy {names} whole copier; {COPY}"));
    assert_eq!(checked.functions()[..2], ["store::Page::copy(int)", "evil\x1b[2J\nname"]);
    checked.says("<- evil?[2J?name (copier)");
}

#[test]
fn a_program_that_is_deleted_while_it_runs_keeps_its_names() {
    let workshop = Workshop::new();
    let line = "check -- sh -c 'cp copier doomed; exec 3<doomed; rm doomed; /proc/self/fd/3 movsb 16 100 0.2'";
    workshop.check(line).says("copy_a_batch (copier.c:");
}
