//! Findings in words: a first line that stands alone, then the arithmetic, then the fixes.

use super::finding::{Cause, Finding};
use super::launch::target_bit;
use super::number::{self, Number};
use super::text::{Count, Dims, Percent, Text, axes_of};
use super::{Case, Fault, Fix, Key, Lint};
use crate::limits::{DEFAULT_SMEM, WARP};
use crate::occupancy::{allocated_regs, charged_warps};
use crate::{Cc, Occupancy};

// rustc indents the later lines of a message to where the first begins.
const NOTE: &str = "\n  = note: ";
const HELP: &str = "\n  = help: ";

impl Case<'_> {
    pub const fn message(&self, finding: &Finding) -> Text {
        let mut text = Text::new();
        self.headline(&mut text, finding);
        self.failing_targets(&mut text, finding);
        self.notes(&mut text, finding);
        let mut offered = false;
        each!(fix in &self.fixes(finding) => {
            if let Some(fix) = fix {
                say!(&mut text, HELP);
                self.offer(&mut text, finding, fix, offered);
                offered = true;
            }
        });
        advice(&mut text, finding);
        text
    }

    #[rustfmt::skip] // A message reads best on one line or two.
    const fn headline(&self, t: &mut Text, finding: &Finding) {
        let key = finding.key.name();
        match finding.cause {
            Cause::Value(value) => bad_value(t, finding.key, value),
            Cause::Axes(_) if finding.key.max_axes() == 1 => say!(t, "`", key, "` takes one number"),
            Cause::Axes(axes) => say!(t, "`", key, "` takes one to three axes, not ", axes as u64),
            Cause::EmptyRange(least, most) => say!(t, "`", key, " = ", least, "..=", most, "` is an empty range"),
            Cause::Conflict(other) => say!(t, "`", key, "` contradicts `", other.name(), "`; keep one of them"),
            Cause::Needs(other) => say!(t, "`", key, "` needs a written `", other.name(), "`"),
            Cause::Fault(fault) => fault.describe(t),
            Cause::LowOccupancy { cc, occupancy } =>
                say!(t, "occupancy on cc ", cc, " is ", occupancy, ", under `min_occupancy = ", Percent(self.min_occupancy()), "`"),
            Cause::BetterBlock { cc, occupancy, best } =>
                say!(t, "occupancy on cc ", cc, " is ", occupancy, ", but another block reaches ", Percent::of(&best), "%"),
            Cause::PartialWarp { threads } =>
                say!(t, "a block of ", Count(threads as u64, "thread"), " is no multiple of 32, so its last warp leaves ",
                    Count((WARP - threads % WARP) as u64, "lane"), " idle"),
            Cause::SmallGrid { blocks, sms } =>
                say!(t, "a grid of ", Count(blocks, "block"), " leaves ", sms as u64 - blocks, " of ", sms, " SMs without one"),
            Cause::RunTimeValue => say!(t, "`", key, "` is a run-time value that `PLAN.check` never sees"),
            Cause::ChangedLater => say!(t, "the config is changed after it is built, and `PLAN.check` never sees the result"),
            Cause::Unreadable => say!(t, "this launch is inside a macro whose arguments are not expressions, so it is not checked"),
            Cause::Unexpanded => say!(t, "this launch is inside a macro, where an attribute around the macro cannot check it"),
            Cause::NeedsOptIn { bytes } =>
                say!(t, bytes, " bytes of shared memory are over the ", DEFAULT_SMEM, " that a kernel has until it opts in"),
            Cause::Spills { cc, .. } => say!(t, "the kernel spills registers to local memory on cc ", cc),
        }
    }

    /// Names the failing targets that the first line has not named.
    const fn failing_targets(&self, text: &mut Text, finding: &Finding) {
        let named = match finding.cause {
            Cause::Fault(fault) => fault.cc(),
            Cause::LowOccupancy { cc, .. } | Cause::Spills { cc, .. } => Some(cc),
            _ => None,
        };
        let mut separator = match named {
            Some(_) => "; likewise on cc ",
            None if finding.targets == self.planned.all_targets() => return,
            None => " on cc ",
        };
        each!((index, target) in self.planned.targets => {
            if finding.targets & target_bit(index) != 0 && !matches!(named, Some(cc) if same_cc(cc, target.cc)) {
                say!(text, separator, target.cc);
                separator = ", ";
            }
        });
    }

    #[rustfmt::skip]
    const fn notes(&self, t: &mut Text, finding: &Finding) {
        match finding.cause {
            Cause::Fault(Fault::Registers { threads, regs, .. }) => {
                let (warps, charged) = (threads.div_ceil(WARP), charged_warps(threads.div_ceil(WARP)));
                say!(t, NOTE, regs, " registers a thread are allocated ");
                if allocated_regs(regs) != regs as u64 {
                    say!(t, "as ", allocated_regs(regs), ", ");
                }
                say!(t, "for ", charged, " warps");
                if charged != warps as u64 {
                    say!(t, " (", warps, ", rounded up to a multiple of 4)");
                }
            }
            Cause::Fault(Fault::TooManyThreads { .. }) => {
                if let Some(block) = self.block() && axes_of(block) > 1 {
                    say!(t, NOTE, "the limit is on the product of the axes of ", Dims(block));
                }
            }
            Cause::Fault(Fault::SharedMemory { static_bytes, dynamic_bytes, .. }) if static_bytes > 0 =>
                say!(t, NOTE, static_bytes, " bytes are static and ", dynamic_bytes, " are dynamic"),
            Cause::Fault(Fault::StaticSharedMemory { limit: DEFAULT_SMEM, .. }) =>
                say!(t, NOTE, "more must be dynamic (`extern __shared__`, with `smem`), or built for an `a` target"),
            Cause::LowOccupancy { occupancy, .. } | Cause::BetterBlock { occupancy, .. } => resource_limits(t, &occupancy),
            Cause::Spills { stack_bytes: Some(bytes), .. } => say!(t, NOTE, "each thread has a stack of ", bytes, " bytes"),
            _ => {}
        }
        if is_doubt(finding) {
            say!(t, NOTE, "the value may never be launched there, so it is left to run time");
        }
    }

    #[rustfmt::skip]
    const fn offer(&self, t: &mut Text, finding: &Finding, fix: &Fix, is_alternative: bool) {
        let is_fault = matches!(finding.cause, Cause::Fault(_));
        let is_budget = matches!(finding.cause, Cause::Fault(Fault::RegsOverBudget { .. }));
        if let (Key::MinOccupancy, Some(lint)) = (fix.key, finding.lint) {
            return say!(t, "if this is deliberate, set `min_occupancy = ", Percent(fix.value[0]), "` or `allow(", lint.name(), ")`");
        }
        say!(t, if is_alternative { "or " } else { "" });
        match fix.key {
            Key::Regs if !is_budget => say!(t, "compile the kernel with `-maxrregcount=", fix.value[0], "` and write "),
            Key::GridStride => say!(t, "if the kernel loops over its work, add "),
            Key::NonPortableCluster => say!(t, "to let the device decide, add "),
            _ => {}
        }
        written(t, fix.key, fix.value);
        let changes_plan = !matches!(finding.cause, Cause::Fault(Fault::BlockMismatch { .. }));
        if fix.key.is(Key::SiteBlock) && self.planned.spec.has(Key::Block) && changes_plan {
            say!(t, " with ");
            written(t, Key::Block, fix.value);
        }
        if let Some(minimum) = fix.min_occupancy {
            say!(t, " with `min_occupancy = ", Percent(minimum), "`");
        }
        match (fix.key, fix.reaches) {
            (Key::GridStride | Key::NonPortableCluster, _) => {}
            (Key::Regs, _) if is_fault && !is_budget => {}
            (Key::Regs, Some(occupancy)) if !is_fault => say!(t, ", to reach ", Percent::of(&occupancy), "%"),
            (_, Some(occupancy)) if !is_fault => say!(t, " reaches ", Percent::of(&occupancy), "%"),
            (Key::Block | Key::SiteBlock | Key::Regs, Some(occupancy)) => say!(t, " fits, at ", Percent::of(&occupancy), "% occupancy"),
            _ => say!(t, " fits"),
        }
        if let (Key::Block | Key::SiteBlock, Cause::Fault(Fault::Registers { .. } | Fault::SharedMemory { .. })) = (fix.key, finding.cause)
            && let Some(threads) = self.largest_threads()
        {
            say!(t, "; the largest block that fits is ", threads);
        }
    }
}

const fn same_cc(a: Cc, b: Cc) -> bool {
    a.sm() == b.sm() && a.suffix() as u8 == b.suffix() as u8
}

/// Whether it is a fault that a branch has turned into a lint.
const fn is_doubt(finding: &Finding) -> bool {
    matches!((finding.cause, finding.lint), (Cause::Fault(_) | Cause::Value(_), Some(Lint::UncheckedSite)))
}

#[rustfmt::skip]
const fn bad_value(t: &mut Text, key: Key, value: Number) {
    let (name, most) = (key.name(), key.bounds().1);
    match (key, value) {
        (_, number::INVALID) => say!(t, "`", name, "` overflows or divides by zero"),
        (_, number::FRACTIONAL) => say!(t, "`", name, "` is computed from a float, but takes an integer"),
        (Key::MinOccupancy, 1..1000) => fraction(t, value as u32),
        (Key::MinOccupancy, _) => say!(t, "`min_occupancy` is a percentage, from 0 to 100"),
        (_, ..0) => say!(t, "`", name, "` is ", value, ", but cannot be negative"),
        (_, 0) => say!(t, "`", name, "` is 0, but must be at least 1"),
        _ => say!(t, "`", name, "` is ", value, ", over the limit of ", most),
    }
}

pub(crate) const fn fraction(text: &mut Text, thousandths: u32) {
    say!(text, "`min_occupancy` is a percentage; did you mean `", Percent(thousandths * 100), "`?");
}

const fn resource_limits(text: &mut Text, occupancy: &Occupancy) {
    say!(text, NOTE, "blocks that fit an SM: ");
    each!((place, &resource) in &occupancy.ranking() => {
        if let Some(blocks) = occupancy.limit(resource) {
            say!(text, if place > 0 { ", " } else { "" }, resource.name(), " ", blocks);
            say!(text, if occupancy.is_limited_by(resource) { " (the limit)" } else { "" });
        }
    });
}

/// A key and its value as the user would type them.
const fn written(text: &mut Text, key: Key, value: [u32; 3]) {
    let [x, y, z] = value;
    say!(text, "`", key.name());
    match key {
        Key::GridStride | Key::NonPortableCluster => {}
        Key::SiteBlock => say!(text, ": (", x, ", ", y, ", ", z, ")"),
        Key::SiteSmem => say!(text, ": ", x),
        Key::SmemRange if x == 0 => say!(text, " = ..=", y),
        Key::SmemRange | Key::BlockRange => say!(text, " = ", x, "..=", y),
        _ => say!(text, " = ", Dims(value)),
    }
    say!(text, "`");
}

/// What to do where no number can be offered.
#[rustfmt::skip]
const fn advice(t: &mut Text, finding: &Finding) {
    match finding.cause {
        Cause::RunTimeValue | Cause::ChangedLater | Cause::Unreadable =>
            say!(t, HELP, "pass the finished config through `PLAN.check(config)?`"),
        Cause::Unexpanded => say!(t, HELP, "put the attribute on the function inside the macro"),
        _ if is_doubt(finding) => say!(t, HELP, "to check it there, pass the config through `PLAN.check(config)?`"),
        Cause::Fault(Fault::WorkAxes { .. }) => say!(t, HELP, "give `work` each axis, or say what a block covers with `per_block`"),
        Cause::NeedsOptIn { .. } =>
            say!(t, HELP, "launch the function of `PLAN.bind(function)?`, or set its `CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES`"),
        Cause::Spills { .. } => say!(t, HELP, "a higher `-maxrregcount` or looser `__launch_bounds__` leaves it more registers"),
        _ => {}
    }
    match (finding.cause, finding.lint) {
        (Cause::LowOccupancy { .. } | Cause::BetterBlock { .. }, _) | (_, None) => {}
        (_, Some(lint)) => say!(t, HELP, "if this is deliberate, write `allow(", lint.name(), ")`"),
    }
}
