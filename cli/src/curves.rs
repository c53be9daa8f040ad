//! Occupancy against each of the three things that one can change, and its plot for a terminal.

use crate::style::{HEADING, MARK, paint};
use launch_config_arch::Resources;
use launch_config_arch::check::{MAX_REGS, MAX_THREADS, Planned, Target, WARP, volume};
use std::ops::RangeInclusive;

const COLUMNS: usize = 64;
const ROWS: usize = 4;

/// Occupancy on the worst target, with all else held as it is.
pub struct Curve {
    pub label: &'static str,
    /// In ascending order, with the occupancy in percent.
    pub points: Vec<(u32, f64)>,
    /// `None` where the value was not given, or is off the plot.
    pub current: Option<(u32, f64)>,
}

pub fn curves(plan: &Planned<'_>) -> [Curve; 3] {
    let (spec, threads) = (plan.spec(), volume(plan.block()).min(u32::MAX.into()) as u32);
    let worst = |change: &dyn Fn(Resources) -> Resources| {
        let percent = |target: &Target| {
            target.arch.occupancy(change(target.resources(spec, plan.dynamic_smem())), threads).percent()
        };
        plan.targets().iter().map(percent).fold(100.0, f64::min)
    };
    let by_block = |threads: u32| match spec.dynamic_smem(threads.into()).1 {
        smem if plan.fault([threads, 1, 1], smem).is_some() => 0.0,
        smem => plan.worst(threads.into(), smem).1.percent(),
    };
    let curve = |label, range: RangeInclusive<u32>, step, current: Option<u32>, at: &dyn Fn(u32) -> f64| {
        let current = current
            .filter(|x| (1.min(*range.start())..=*range.end()).contains(x))
            .map(|x| (x, plan.occupancy().percent()));
        Curve { label, points: range.step_by(step).map(|x| (x, at(x))).collect(), current }
    };
    let regs = plan.worst(threads.into(), plan.dynamic_smem()).0.regs(spec);
    let most_smem = plan.targets().iter().map(|target| target.arch.smem_per_block_optin()).min().unwrap_or(0);
    let (smem, by_smem) = (plan.dynamic_smem().try_into().ok(), |bytes| worst(&|it| it.dynamic_smem(bytes)));
    [
        curve("threads a block", WARP..=MAX_THREADS, WARP as usize, Some(threads), &by_block),
        curve("registers a thread", 1..=MAX_REGS, 1, regs, &|regs| worst(&|kernel| kernel.regs(regs))),
        curve("dynamic shared bytes a block", 0..=most_smem, 256, smem, &by_smem),
    ]
}

impl Curve {
    pub fn end(&self) -> u32 {
        self.points.last().map_or(0, |&(x, _)| x)
    }

    pub fn plot(&self) -> String {
        // A column shows the last of its points, since a step ends at a round number.
        let point_of = |column: usize| self.points[((column + 1) * self.points.len()).div_ceil(COLUMNS) - 1];
        let marked = self.current.and_then(|(x, _)| (0..COLUMNS).find(|&column| point_of(column).0 >= x));
        let mut text = paint(HEADING, format_args!("occupancy by {}", self.label)) + "\n";
        for row in (0..ROWS).rev() {
            text += &format!("{:>4}% ┤", (row + 1) * 100 / ROWS);
            for column in 0..COLUMNS {
                let (_, percent) =
                    self.current.filter(|_| marked == Some(column)).unwrap_or(point_of(column));
                let eighths =
                    ((percent / 100.0 * (ROWS * 8) as f64).round() as usize).saturating_sub(row * 8);
                let bar = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"][eighths.min(8)];
                text += &if marked == Some(column) && eighths > 0 { paint(MARK, bar) } else { bar.into() };
            }
            text = text.trim_end().to_string() + "\n";
        }
        let axis = String::from_iter(
            (0..COLUMNS).map(|column| if marked == Some(column) { paint(MARK, '▲') } else { "─".into() }),
        );
        let mark = self.current.map_or(String::new(), |(x, _)| format!(" ▲ {x}"));
        text + &format!("      └{axis}{mark}\n       {:<32}{:>32}\n", self.points[0].0, self.end())
    }
}
