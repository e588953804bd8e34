//! The client's speed and reliability. `scripts/bench-client` builds the yardsticks and runs this.

mod harness;
mod reading;
mod series;
mod speed;
mod trials;
mod yardsticks;

use std::env;

use self::harness::Bench;

type Part = fn(&Bench);

const PARTS: &[(&str, Part)] = &[
    ("cost", speed::cost),
    ("vector", speed::vector),
    ("loops", speed::fill_and_non_temporal_loops),
    ("pipe", speed::pipe),
    ("reference", yardsticks::sweeps),
    ("large-copy", yardsticks::large_copy),
    ("crossover", yardsticks::crossovers),
    ("idle", series::idle),
    ("spinner", series::beside_a_spinner),
    ("rival", series::beside_the_rival),
    ("quick", series::quick),
    ("fleet", reading::fleet),
    ("trial-cost", trials::cost),
    ("trial-paired", trials::against_the_yardstick),
    ("trial-same", trials::false_alarms),
    ("trial-small", trials::small_planted_loss),
    ("trial-large", trials::large_planted_loss),
];

/// `trial` names all the parts that start with `trial-`.
fn names_part(word: &str, part: &str) -> bool {
    word == part || word == "trial" && part.starts_with("trial-")
}

fn main() {
    let (Some(client), Some(work)) = (env::var_os("BENCH_CLIENT"), env::var_os("BENCH_WORK"))
    else {
        return eprintln!("run scripts/bench-client");
    };
    let bench = Bench { client: client.into(), work: work.into() };
    let chosen: Vec<_> = env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, part) in PARTS {
        if chosen.is_empty() || chosen.iter().any(|word| names_part(word, name)) {
            println!("\n{name}");
            part(&bench);
        }
    }
}
