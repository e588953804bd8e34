#![no_main]

use offsetbench_report::analysis::Analysis;
use offsetbench_report::{Report, Summary, printable, render};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match Report::from_json(bytes) {
    Err(error) => assert_eq!(printable(&error.to_string()), error.to_string()),
    Ok(report) => {
        assert_eq!(Report::from_json(&report.to_json()).as_ref(), Ok(&report));
        let analysis = Analysis::of(&report);
        render::meaning(&Summary::from(&analysis).verdicts, analysis.exclusion.as_ref());
        render::fingerprint(&report);
        render::advice(&analysis);
        render::benchtest_json(&analysis);
        for table in [
            render::large_read_table(&report),
            render::counter_table(&report),
            render::threshold_table(&analysis.thresholds),
        ] {
            assert!(table.to_text().is_ascii());
        }
    }
});
