use offsetbench_report::trial::{
    Call, Case, Cell, Change, FileName, Function, Matchup, Timings, Use,
};
use offsetbench_report::{Distance, Report, Size, SizeRange, Summary};
use serde_json::{Value, json};

use crate::builder::{Run, VERMEER_B0};

fn file(name: &str) -> Value {
    json!({"kind": "file", "name": name, "sha256": "ab".repeat(32)})
}

fn libc_under(tunables: &str) -> Value {
    json!({"kind": "libc", "tunables": tunables})
}

fn run() -> Run {
    let sides = [json!({"kind": "libc"}), file("my_loop.c")];
    Run::affected(VERMEER_B0).with_trial(sides, |case| match case.distance.index() {
        16 => 3.1,
        2064 => 0.91,
        _ => 1.0,
    })
}

fn read(run: &Run) -> Result<Report, String> {
    Report::from_json(&run.bytes()).map_err(|error| error.to_string())
}

fn matchup(function: &str, old: Value, new: Value) -> Matchup {
    serde_json::from_value(json!({"function": function, "old": old, "new": new})).unwrap()
}

/// Rounds that scatter by about `noise` around `ratio`. One in ten strays much further.
fn noisy(rng: &mut fastrand::Rng, ratio: f64, noise: f64, rounds: usize) -> Timings {
    let round = |_| {
        let normal = (0..12).map(|_| rng.f64()).sum::<f64>() - 6.0;
        let scale = if rng.u8(..10) == 0 { 8.0 * noise } else { noise };
        [(1e6 * ratio * (normal * scale).exp()) as u64, 1_000_000]
    };
    let case = Case { size: Size::kib(64), distance: Distance::ZERO, usage: Use::Repeat };
    Timings { case, calls: 100, rounds: (0..rounds).map(round).collect() }
}

#[test]
fn the_summary_gives_each_case_its_ratio_interval_and_change() {
    let summary = serde_json::to_value(Summary::of(&read(&run()).unwrap())).unwrap();
    let trial = &summary["trial"];
    assert_eq!([&trial["function"], &trial["old"], &trial["new"]], ["memcpy", "libc", "my_loop.c"]);
    let cells: Vec<Cell> = serde_json::from_value(trial["cells"].clone()).unwrap();
    assert_eq!(cells.len(), 45);
    assert_eq!(trial["cells"][1]["use"], "then_read");
    assert_eq!(cells[0].change, Change::Same);
    assert_eq!(cells[6].words(), "3.1x faster (3.1 to 3.1)");
    assert_eq!(cells[13].case.to_string(), "16 MiB, distance 2064, then read");
    assert_eq!((cells[13].ratio, cells[13].change), (0.91, Change::Slower));
    assert_eq!(cells[13].words(), "1.10x slower (1.10 to 1.10)");
    assert_eq!((cells[13].old_mb_per_s.0, cells[13].new_mb_per_s.0), (10_000, 9100));
}

#[test]
fn noise_alone_is_rarely_called_a_change_however_many_cases_are_tried() {
    let mut rng = fastrand::Rng::with_seed(1);
    let calls_a_change = |_: &usize| {
        let timings = Vec::from_iter((0..100).map(|_| noisy(&mut rng, 1.0, 0.03, 16)));
        let cells = Cell::all_of(&timings);
        cells.iter().any(|cell| matches!(cell.change, Change::Faster | Change::Slower))
    };
    let false_alarms = (0..400).filter(calls_a_change).count();
    assert!(false_alarms <= 400 / 20, "{false_alarms}");
}

#[test]
fn more_rounds_turn_an_unclear_loss_into_a_clear_one() {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut change =
        |ratio, rounds| Cell::all_of(&[noisy(&mut rng, ratio, 0.05, rounds)])[0].change;
    assert_eq!([change(0.95, 3), change(0.95, 100)], [Change::Unclear, Change::Slower]);
    assert_eq!([change(1.0, 3), change(1.0, 100)], [Change::Unclear, Change::Same]);
}

#[test]
fn the_wildest_times_still_give_numbers() {
    let rounds = vec![[1, u64::MAX], [u64::MAX, 1], [1, 1]];
    let timings = Timings { rounds, ..noisy(&mut fastrand::Rng::with_seed(3), 1.0, 0.0, 0) };
    let cell = Cell::all_of(&[timings])[0];
    assert_eq!((cell.low, cell.high, cell.change), (0.001, 1000.0, Change::Unclear));
}

#[test]
fn the_id_depends_on_what_the_sides_are_and_not_on_how_they_were_named() {
    let id = |function, old, new| matchup(function, old, new).id();
    let tuned = || libc_under("glibc.a=1:glibc.b=2");
    let first = id("memcpy", tuned(), file("a.c"));
    assert_eq!(first, id("memcpy", libc_under("glibc.a=7:glibc.b=2:glibc.a=1"), file("b.c")));
    assert_ne!(first, id("memset", tuned(), file("a.c")));
    assert_ne!(first, id("memcpy", file("a.c"), tuned()));
    assert_ne!(first, id("memcpy", libc_under("glibc.a=1"), file("a.c")));
}

#[test]
fn our_first_call_keeps_its_link_and_its_command() {
    let call = Call::one_page();
    assert_eq!(call.matchup.id().to_string(), "be0312fef3adf883");
    assert_eq!(
        call.command(),
        "offsetbench trial libc:glibc.cpu.x86_non_temporal_threshold=8388608 one-page \
         --sizes 16M..64M"
    );
    let fills = Matchup { function: Function::Memset, ..call.matchup };
    assert!(fills.command(SizeRange::new(Size(1), Size::mib(64))).ends_with("--function memset"));
}

#[test]
fn a_side_holds_no_path_and_nothing_that_a_shell_would_act_on() {
    let sides = [
        file("/home/alice/a.c"),
        file("a b.c"),
        file("--yes.c"),
        file("$(id).c"),
        file("libc"),
        libc_under("glibc.cpu.hwcaps=-ERMS;id"),
        libc_under("glibc.rtld.path=/home/alice"),
        libc_under("LD_PRELOAD=a"),
        libc_under(""),
        json!({"kind": "build", "build_id": "../build"}),
        json!({"kind": "loop", "name": "rep-stosb"}),
    ];
    for side in sides {
        let error = read(&run().with("/trial/matchup/new", side.clone())).unwrap_err();
        assert!(error.starts_with("trial.matchup.new"), "{side}: {error}");
    }
    assert_eq!(FileName::lossy("-my loop (2).S").unwrap().to_string(), "_my_loop__2_.S");
}

#[test]
fn a_trial_past_a_limit_or_off_the_lists_is_refused_by_field() {
    let faults = [
        ("/trial/timings", json!([]), "trial.timings: "),
        ("/trial/timings/0/case/size", json!(12345), "trial.timings[0].case: "),
        ("/trial/timings/0/case/distance", json!(7), "trial.timings[0].case: "),
        ("/trial/timings/1/case/use", json!("repeat"), "trial.timings[1].case: repeats"),
        ("/trial/timings/0/calls", json!(0), "trial.timings[0].calls: "),
        ("/trial/timings/0/rounds", json!([[1, 1]]), "trial.timings[0].rounds: "),
        ("/trial/timings/0/rounds", json!(vec![[1, 1]; 257]), "trial.timings[0].rounds: "),
        ("/trial/timings/0/rounds/2/1", json!(0), "trial.timings[0].rounds: "),
        ("/trial/ignored_tunables", json!("glibc.a=1"), "trial.ignored_tunables: "),
    ];
    for (pointer, value, start) in faults {
        let error = read(&run().with(pointer, value)).unwrap_err();
        assert!(error.starts_with(start), "{pointer}: {error}");
    }
}

#[test]
fn a_stored_run_of_our_first_call_opens_whole() {
    let report = crate::fixture("trial-1");
    let stored: Value = serde_json::from_str(include_str!("../fixtures/trial-1.json")).unwrap();
    assert_eq!(json!(report.trial), stored["trial"]);
    let trial = Summary::of(&report).trial.unwrap();
    assert_eq!(trial.id, Call::one_page().matchup.id());
    let is_in_the_window = |cell: &Cell| [8, 16, 320].contains(&cell.case.distance.index());
    for cell in &trial.cells {
        assert_eq!(cell.change == Change::Faster, is_in_the_window(cell), "{}", cell.case);
    }
}
