#![no_main]

use offsetbench_report::{Report, Summary, analysis, printable, render};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match Report::from_json(bytes) {
    Err(error) => assert_eq!(printable(&error.to_string()), error.to_string()),
    Ok(report) => {
        assert_eq!(Report::from_json(&report.to_json()).as_ref(), Ok(&report));
        let verdicts = Summary::of(&report).verdicts;
        analysis::exclusion(&report);
        render::fingerprint(&report);
        render::advice(&report, &verdicts);
        render::benchtest_json(&report);
        render::memcpy_loop_command(&report, &verdicts);
        for table in [render::large_read_table(&report), render::counter_table(&report)] {
            assert!(table.to_text().is_ascii());
        }
    }
});
