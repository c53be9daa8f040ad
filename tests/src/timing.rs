//! Times things side by side, so that a busy machine slows them alike.

use std::time::Instant;

/// Runs the contenders in turn for `rounds` rounds, and returns the median seconds of each.
pub fn race<const N: usize>(rounds: usize, contenders: [&mut dyn FnMut(); N]) -> [f64; N] {
    let start = Instant::now();
    race_by(&|| start.elapsed().as_secs_f64(), rounds, contenders)
}

/// The same in the processor time of the programs that they run, which does not depend on the number of cores.
/// Needs Linux.
pub fn race_programs<const N: usize>(rounds: usize, contenders: [&mut dyn FnMut(); N]) -> [f64; N] {
    let seconds = || {
        let stat = std::fs::read_to_string("/proc/self/stat").expect("this is Linux");
        // `cutime` and `cstime`, in hundredths of a second.
        let ticks = stat.rsplit(')').next().expect("a name").split_whitespace().skip(13).take(2);
        ticks.map(|ticks| ticks.parse::<f64>().expect("a number")).sum::<f64>() / 100.0
    };
    race_by(&seconds, rounds, contenders)
}

fn race_by<const N: usize>(
    clock: &dyn Fn() -> f64,
    rounds: usize,
    mut contenders: [&mut dyn FnMut(); N],
) -> [f64; N] {
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..rounds {
        for (contender, times) in contenders.iter_mut().zip(&mut times) {
            let start = clock();
            contender();
            times.push(clock() - start);
        }
    }
    times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[rounds / 2]
    })
}

/// Prints a figure beside its baseline, and whether their ratio is at most `target`.
pub fn report(what: &str, unit: &str, figure: f64, baseline: f64, target: Option<f64>) {
    let ratio = figure / baseline;
    let verdict = target.map_or(String::new(), |target| {
        format!(", target {target}: {}", if ratio <= target { "met" } else { "NOT MET" })
    });
    println!("{what}: {figure:.2} {unit} against {baseline:.2}, ratio {ratio:.2}{verdict}");
}

/// Runs the benchmarks whose names have the word that follows `--` on the command line, or all of them.
pub fn run_chosen(benchmarks: &[(&str, fn())]) {
    let word = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    benchmarks.iter().filter(|(name, _)| name.contains(&word)).for_each(|(_, benchmark)| benchmark());
}
