//! The table of sites.

use offsetbench_report::printable;

use super::words::{Verbosity, count, distances, paragraph, path, percent, sizes};
use crate::terminal::layout::columns;
use offsetbench_check::ranking::{groups, heaviest_first};
use offsetbench_check::{Frame, Runtime, SlowSite};

const MOST_ROWS: usize = 5;
const MOST_FRAMES: usize = 4;
/// C++ and Rust names can fill a screen.
const LONGEST_NAME: usize = 100;

/// One call site, whoever called it; or with whole stacks, one site.
pub(super) struct Row<'a> {
    pub(super) heaviest: &'a SlowSite,
    sites: Vec<&'a SlowSite>,
}

impl<'a> Row<'a> {
    /// `sites` come heaviest first, and so do the rows.
    pub(super) fn all(sites: &'a [SlowSite], verbosity: Verbosity) -> Vec<Self> {
        let row = |sites: Vec<&'a SlowSite>| Self { heaviest: sites[0], sites };
        let rows = groups(sites, |&site| {
            (site.call_site(), verbosity.whole_stacks.then_some(&site.stack))
        });
        heaviest_first(rows.into_iter().map(row), Self::share)
    }

    fn share(&self) -> f64 {
        self.sites.iter().map(|site| site.share).sum()
    }

    /// The copy itself, then the first frame of the user's own, with the callers that all share.
    fn folded_stack(&self) -> Vec<String> {
        let stack = &self.heaviest.stack;
        let Some(own) = stack.iter().position(Frame::is_own) else {
            return stack.iter().take(MOST_FRAMES).map(frame).collect();
        };
        let mut lines = match own {
            0..=2 => stack[..own].iter().map(frame).collect(),
            _ => vec![frame(&stack[0]), format!("({} frames of libraries)", own - 1)],
        };
        let own_frames = |site: &'a SlowSite| site.stack.iter().filter(|frame| frame.is_own());
        let is_shared = |&(index, caller): &(usize, &Frame)| {
            self.sites.iter().all(|site| own_frames(site).nth(index) == Some(caller))
        };
        let shared = own_frames(self.heaviest).enumerate().take_while(is_shared);
        let room = MOST_FRAMES - lines.len();
        lines.extend(shared.take(room).map(|(_, caller)| frame(caller)));
        lines
    }
}

pub(super) fn table(rows: &[Row<'_>], verbosity: Verbosity) -> String {
    let most = if verbosity.whole_stacks { rows.len() } else { rows.len().min(MOST_ROWS) };
    let (shown, left_out) = rows.split_at(most);
    let mut lines = vec![["share", "path", "distance", "size", "where"].map(String::from).to_vec()];
    for row in shown {
        let frames = match verbosity.whole_stacks {
            true => row.heaviest.stack.iter().map(frame).collect(),
            false => row.folded_stack(),
        };
        let mut frames = frames.into_iter();
        lines.push(vec![
            format!("{}%", percent(row.share())),
            path(row.heaviest.path).into(),
            distances(row.sites.iter().copied()),
            sizes(row.sites.iter().copied()),
            frames.next().unwrap_or("(no stack)".into()),
        ]);
        lines.extend(
            frames.map(|caller| [vec![String::new(); 4], vec![format!("<- {caller}")]].concat()),
        );
    }
    let mut table = columns(&lines, &[0, 2, 3], "  ");
    if !left_out.is_empty() {
        let share = percent(left_out.iter().map(Row::share).sum());
        let sites = count(left_out.len() as u64, "more site");
        table += &format!("{share:>6}%  in {sites}; --verbose has them all\n");
    }
    table
}

/// How to make a runtime name its code, where none of the user's own was found.
pub(super) fn naming_hint(site: &SlowSite) -> Option<String> {
    if site.stack.iter().any(Frame::is_own) {
        return None;
    }
    Some(paragraph(match site.stack.iter().find_map(Frame::runtime)? {
        Runtime::Java => {
            "To see your Java methods, use JDK 16 or later, and add -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions \
             -XX:+DumpPerfMapAtExit, or for --pid run jcmd PID Compiler.perfmap. Only compiled \
             methods have names: in a short run, add -XX:CompileThresholdScaling=0.01."
        }
        Runtime::Node => {
            "To see your JavaScript functions, start node with --perf-basic-prof \
             --interpreted-frames-native-stack."
        }
        Runtime::Python => {
            "To see your Python functions, use Python 3.12 or later, with -X perf or \
             PYTHONPERFSUPPORT=1."
        }
    }))
}

fn frame(frame: &Frame) -> String {
    let place = match (&frame.file, &frame.object) {
        (Some(file), _) => {
            let line = frame.line.map(|line| format!(":{line}")).unwrap_or_default();
            Some(format!("{}{line}", source_path(file, frame)))
        }
        (None, Some(object)) if frame.function.is_none() => {
            let id = frame.build_id.as_ref().map(|id| format!(" (build id {id})"));
            let id = id.filter(|_| frame.is_own()).unwrap_or_default();
            Some(format!("{object}+{:#x}{id}", frame.offset.unwrap_or_default()))
        }
        (None, object) => object.clone(),
    };
    // These are the program's words, and even a line break in them must not reach the terminal.
    printable(&match (&frame.function, place) {
        (Some(function), Some(place)) => format!("{} ({place})", shortened(function)),
        (Some(function), None) => shortened(function),
        (None, place) => place.unwrap_or_else(|| "(generated code)".into()),
    })
}

/// The user's own files keep enough of their path to be opened from here.
fn source_path<'a>(file: &'a str, frame: &Frame) -> &'a str {
    if !frame.is_own() {
        return file.rsplit('/').next().unwrap_or(file);
    }
    let here = std::env::current_dir().unwrap_or_default();
    let from_here = std::path::Path::new(file).strip_prefix(here).ok();
    from_here.and_then(|path| path.to_str()).unwrap_or(file)
}

fn shortened(name: &str) -> String {
    match name.char_indices().nth(LONGEST_NAME) {
        Some((end, _)) => format!("{}...", &name[..end]),
        None => name.to_owned(),
    }
}
