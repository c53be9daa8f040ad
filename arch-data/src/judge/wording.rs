//! A finding in words: a first line that stands alone, then the arithmetic, then the fixes. Each rule and lint
//! has its own first line and notes; this file has what they share.

use super::finding::{Cause, Finding};
use super::fixes::Fix;
use super::review::Review;
use crate::lints::unchecked_site::{PLAN_CHECK, add_how_to_check};
use crate::lints::{Lint, Weakness};
use crate::plan::{BlockUse, Form, Key, Place};
use crate::rules::Remedy;
use crate::util::{Dims, Message, Percent, Text, same_dims};

impl Review<'_> {
    pub const fn message(&self, finding: &Finding) -> Message {
        let mut message = Message::EMPTY;
        // The user has not written the bounds of a value, so no other numbers are offered in their place.
        let is_bound = matches!(self.case.place, Place::Bounded);
        if is_bound {
            say!(message.line(), "by its bounds, `", finding.key.name(), "` can go so far that ");
        }
        self.add_cause(finding, &mut message);
        let (fixes, mut is_alternative) = (if is_bound { [None; 4] } else { self.fixes(finding) }, false);
        each!(fix in &fixes => {
            if let Some(fix) = fix {
                self.offer(message.help(), finding, fix, is_alternative);
                is_alternative = true;
            }
        });
        if finding.is_doubt() && is_bound {
            finding.add_how_to_check(&mut message, "bound it with `min` or `clamp`, or ");
        } else if finding.is_doubt() {
            say!(message.note(), "the value may never be launched there, so it is left to run time");
            finding.add_how_to_check(&mut message, "to check it there, ");
        }
        // The offer of a `min_occupancy` already says how to allow the lint.
        if let (Some(lint), None) = (finding.lint, finding.details.accept) {
            lint.add_how_to_allow(&mut message);
        }
        message
    }

    const fn add_cause(&self, finding: &Finding, message: &mut Message) {
        match &finding.cause {
            Cause::Mistake(mistake) => mistake.describe(finding.key, message.line()),
            Cause::Fault(_, fault) => fault.explain(&self.case, message),
            Cause::Weakness(weakness) => weakness.describe(message),
        }
        self.name_other_targets(finding, message.line());
        let [member, compiler] = self.notes;
        each!(&note in &[member, if finding.is_about_the_code() { "" } else { compiler }] => {
            if !note.is_empty() && finding.is_about_the_kernel() {
                say!(message.note(), note);
            }
        });
    }

    /// Names the failing targets that the first line has not named.
    const fn name_other_targets(&self, finding: &Finding, text: &mut Text) {
        let (named, mut names, mut is_everywhere) = (finding.details.cc, Text::EMPTY, true);
        let mut separator = if named.is_some() { "; likewise on cc " } else { " on cc " };
        each!(target in self.case.planned.targets => {
            let fails = match (finding.cause, finding.again(&self.case.on(target))) {
                (Cause::Fault(_, fault), Some(Cause::Fault(_, own))) => fault.is_like(&own),
                // This lint compares two blocks on their worst targets, so one target alone tells nothing.
                (Cause::Weakness(Weakness::BetterBlock(_)), _) => return,
                (_, own) => own.is_some(),
            };
            is_everywhere &= fails;
            if fails && !matches!(named, Some(cc) if cc.is(target.cc)) {
                say!(&mut names, separator, target.cc);
                separator = ", ";
            }
        });
        say!(text, if named.is_some() || !is_everywhere { names.as_str() } else { "" });
    }

    const fn offer(&self, text: &mut Text, finding: &Finding, fix: &Fix, is_alternative: bool) {
        if let (Remedy::Accept(_), Some(lint)) = (fix.remedy, finding.lint) {
            let reason = match self.case.planned.block_use() {
                _ if self.is_one_warp() => "the kernel is written for one warp",
                BlockUse::Fixed => "the kernel is written for this block",
                _ => "this is deliberate",
            };
            say!(text, "if ", reason, ", set `min_occupancy = ", Percent(fix.value[0]));
            return say!(text, "` or `allow(", lint.name(), ")`");
        }
        say!(text, if is_alternative { "or " } else { "" });
        match fix.remedy {
            Remedy::FewerRegs => {
                say!(text, "give the kernel `__maxnreg__(", fix.value[0], ")`");
                // nvcc refuses a kernel that has both.
                let has_bounds = self.case.planned.targets[0].max_threads(self.case.spec()).is_some();
                let instead = if has_bounds { " in place of its `__launch_bounds__`" } else { "" };
                say!(text, instead, " and write ")
            }
            Remedy::Add(_, lead) => say!(text, lead),
            _ => {}
        }
        as_typed(text, fix.key, fix.value);
        if let (Key::BlockDim, Some(written)) = (fix.key, self.case.spec().dims(Key::Block))
            && !same_dims(written, fix.value)
        {
            say!(text, " with ");
            as_typed(text, Key::Block, fix.value);
        }
        if let Some(minimum) = fix.min_occupancy {
            say!(text, " with `min_occupancy = ", Percent(minimum), "`");
        }
        self.say_result(text, finding.rule().is_some(), fix);
    }

    const fn say_result(&self, text: &mut Text, is_fault: bool, fix: &Fix) {
        let is_block = matches!(fix.key, Key::Block | Key::BlockDim);
        match (fix.remedy, fix.reaches) {
            (Remedy::Add(..), _) => {}
            (Remedy::MoreSmem(_), _) => say!(text, " has room for those bytes"),
            (Remedy::FewerRegs, _) if is_fault => {}
            (Remedy::FewerRegs, Some(occupancy)) => say!(text, ", to reach ", occupancy.printed(), "%"),
            (_, Some(occupancy)) if !is_fault => say!(text, " reaches ", occupancy.printed(), "%"),
            (_, Some(occupancy)) if is_block || fix.key.is(Key::Regs) => {
                say!(text, " fits, at ", occupancy.printed(), "% occupancy")
            }
            _ => say!(text, " fits"),
        }
        // Many kernels assume their block. With `per_block`, the grid does too.
        let block_use = self.case.planned.block_use();
        if fix.key.is(self.case.block_key())
            && (!block_use.is_any() || self.case.spec().has(Key::PerBlock))
            && !matches!(fix.remedy, Remedy::Set(_))
        {
            say!(text, ", if the kernel allows that block");
        }
        if is_block
            && !matches!(block_use, BlockUse::PowerOfTwo)
            && matches!(fix.remedy, Remedy::SmallerBlock)
            && let Some(threads) = self.case.planned.largest_threads()
        {
            say!(text, "; the largest block that fits is ", threads);
        }
    }
}

impl Finding {
    /// The device knows nothing of what a kernel's code does with its shared memory. Only a plan does.
    const fn add_how_to_check(&self, message: &mut Message, lead: &str) {
        match self.is_about_the_code() {
            true => say!(message.help(), lead, "pass the finished config through ", PLAN_CHECK),
            false => add_how_to_check(message, lead),
        }
    }
}

impl Lint {
    /// The last line of a lint's message.
    pub const fn add_how_to_allow(self, message: &mut Message) {
        say!(message.help(), "if this is deliberate, write `allow(", self.name(), ")`");
    }
}

/// A key and its value as the user would type them.
const fn as_typed(text: &mut Text, key: Key, value: [u32; 3]) {
    let [x, y, z] = value;
    say!(text, "`", key.name());
    match key.form() {
        Form::Axes if key.is_field() => say!(text, ": (", x, ", ", y, ", ", z, ")"),
        _ if key.is_field() => say!(text, ": ", x),
        Form::Flag => {}
        Form::Range if x == 0 => say!(text, " = ..=", y),
        Form::Range => say!(text, " = ", x, "..=", y),
        _ => say!(text, " = ", Dims(value)),
    }
    say!(text, "`");
}
