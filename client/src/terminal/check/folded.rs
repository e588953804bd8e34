//! The slow stacks as flame graph tools take them: a line for each, with its microseconds.

use offsetbench_report::printable;

use super::words::path;
use offsetbench_check::{CheckFindings, Frame, SlowSite};

pub(crate) fn folded(findings: &CheckFindings) -> String {
    match &findings.processes {
        Some(processes) => {
            processes.iter().map(|it| lines(Some(&it.name), &it.sites, it.cpu_seconds)).collect()
        }
        None => lines(None, &findings.sites, findings.cpu_seconds),
    }
}

fn lines(process: Option<&String>, sites: &[SlowSite], cpu_seconds: f64) -> String {
    let line = |site: &SlowSite| {
        let frames = site.stack.iter().rev().map(name).chain([format!("[{}]", path(site.path))]);
        let names = process.cloned().into_iter().chain(frames);
        let names: Vec<_> = names.map(|name| printable(&name).replace(';', ",")).collect();
        format!("{} {:.0}\n", names.join(";"), site.share * cpu_seconds * 1e6)
    };
    sites.iter().map(line).collect()
}

fn name(frame: &Frame) -> String {
    match (&frame.function, &frame.object) {
        (Some(function), _) => function.clone(),
        (None, Some(object)) => format!("{object}+{:#x}", frame.offset.unwrap_or_default()),
        (None, None) => "[unknown]".into(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn stacks_run_from_the_outermost_frame_and_add_up_to_the_slow_time() {
        let saved = include_str!("../../../tests/fixtures/check-user.json");
        assert_eq!(
            super::folded(&serde_json::from_str(saved).unwrap()),
            "clone3;start_thread;work;copy_a_batch;copy_memory;memmove;[rep movs] 300525\n\
             clone3;start_thread;work;copy_a_batch;copy_memory;[rep movs] 1012\n"
        );
    }
}
