//! Checks for the compiler's const evaluator to run, where a value is a named constant that the macro cannot see.
//!
//! The evaluator is an interpreter, and takes some milliseconds over the rules. So for a site, the macro first
//! works out which values of the constants would pass, and the rules run only for a value that is not among them.

use super::finding::Finding;
use super::levels::Levels;
use super::review::Review;
use crate::lints::Lint;
use crate::model::limits::{DEFAULT_SMEM, MAX_GRID};
use crate::plan::case::{Case, Usage};
use crate::plan::key::Key;
use crate::plan::site::{Field, Place, Site};
use crate::plan::spec::Entry;
use crate::plan::target::Target;
use crate::rules::list::Fault;
use crate::rules::params::ParamFault;
use crate::rules::passing::Passing;
use crate::util::dims::volume;
use crate::util::number::{Number, UNKNOWN};

/// All that an attribute says, as plain data that is cheap for the compiler to hold.
#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    pub targets: &'a [Target],
    pub entries: &'a [Entry<'a>],
    pub levels: Levels,
    pub usage: Usage,
    pub notes: [&'a str; 2],
}

/// The gist of a verdict, so that one evaluation serves the checks at every token.
#[derive(Clone, Copy, Debug)]
pub struct Outcome<'a> {
    attribute: &'a Attribute<'a>,
    site: Option<([Number; 7], Place)>,
    has_error: bool,
    /// A bit for each lint that warns.
    warnings: u32,
}

impl<'a> Attribute<'a> {
    pub const fn review(&self, site: Option<([Number; 7], Place)>) -> Review<'a> {
        let mut case = Case::new(self.targets, self.entries).used(self.usage);
        if let Some((numbers, place)) = site {
            case = case.at(Site::new(numbers, place));
        }
        Review { case, levels: self.levels, notes: self.notes }
    }

    /// Judges the attribute itself.
    pub const fn judge(&'a self) -> Outcome<'a> {
        self.outcome(None)
    }

    /// Judges a site. `warps` and `smem` are what `Review::passing` has given the macro.
    pub const fn judge_site(
        &'a self,
        numbers: [Number; 7],
        place: Place,
        warps: u32,
        smem: (u32, u32),
    ) -> Outcome<'a> {
        const fn fits(number: Number, most: u32) -> bool {
            number >= 0 && number <= most as Number
        }
        const fn fits_grid(number: Number, most: u32) -> bool {
            number == UNKNOWN || (number > 0 && number <= most as Number)
        }
        let ([x, y, z, bytes, grid_x, grid_y, grid_z], passing) =
            (numbers, Passing { block: [0; 3], warps, smem });
        let passes = fits(x | y | z | bytes, u32::MAX)
            && passing.has_block([x as u32, y as u32, z as u32])
            && passing.has_smem(bytes as u32)
            && fits_grid(grid_x, MAX_GRID[0])
            && fits_grid(grid_y, MAX_GRID[1])
            && fits_grid(grid_z, MAX_GRID[2]);
        let site = Some((numbers, place));
        if passes {
            Outcome { attribute: self, site, has_error: false, warnings: 0 }
        } else {
            self.outcome(site)
        }
    }

    const fn has_unknown(&self) -> bool {
        each!(&(_, numbers) in self.entries => {
            each!(&number in numbers => {
                if number == UNKNOWN {
                    return true;
                }
            });
        });
        false
    }

    const fn outcome(&'a self, site: Option<([Number; 7], Place)>) -> Outcome<'a> {
        let verdict = self.review(site).verdict();
        let mut outcome = Outcome { attribute: self, site, has_error: false, warnings: 0 };
        each!(finding in verdict.findings() => {
            match finding.lint {
                Some(lint) if !finding.is_error() => outcome.warnings |= 1 << lint as u32,
                _ => outcome.has_error = true,
            }
        });
        outcome
    }
}

impl Outcome<'_> {
    /// The outcome once generic parameters are known too. `numbers` is empty where there is no site. An error
    /// that has been raised is not raised again.
    pub const fn again<'a>(&self, attribute: &'a Attribute<'a>, numbers: &[Number]) -> Outcome<'a> {
        let nothing_new = Outcome { attribute, site: None, has_error: false, warnings: 0 };
        let (Some((early, place)), Some(&late)) = (self.site, numbers.first_chunk::<7>()) else {
            return if self.has_error { nothing_new } else { attribute.judge() };
        };
        let mut has_changed = self.attribute.has_unknown();
        each!((index, &number) in &late => {
            has_changed |= number != early[index];
        });
        if has_changed && !self.has_error { attribute.outcome(Some((late, place))) } else { nothing_new }
    }

    pub const fn warns(&self, lint: Lint) -> bool {
        self.warnings >> lint as u32 & 1 == 1
    }
}

impl Review<'_> {
    /// For a site some of whose fields are `named` constants: values of them with which nothing is found.
    pub fn passing(&self, named: &[Field]) -> Passing {
        let (case, spec) = (&self.case, self.case.spec());
        let is_named = |field| named.contains(&field);
        // `Passing` cannot say that a block must have one shape, or that a grid must have some size.
        let grid_matters =
            case.planned.tiling([1; 3]).restricts_grid() || (is_named(Field::Grid) && spec.has(Key::Sms));
        let (Some(site), true) =
            (case.site, !grid_matters && (case.planned.takes_any_shape() || !is_named(Field::Block)))
        else {
            return Passing::default();
        };
        let (mut review, mut smem) = (*self, site.smem().map(|bytes| (bytes, bytes)));
        let mut passes = |block: [u32; 3], bytes: u32| {
            review.case.site.iter_mut().for_each(|site| site.set(Field::Block, block));
            review.case.site.iter_mut().for_each(|site| site.set(Field::Smem, [bytes, 1, 1]));
            review.verdict().is_empty()
        };
        let warps = Passing::warps_that(|candidate| {
            let block = match case.block() {
                Some(written) if volume(written) == volume(candidate) => written,
                // With named bytes too, each block costs a search. The usual blocks are enough.
                None if is_named(Field::Block)
                    && (candidate[0].is_power_of_two() || !is_named(Field::Smem)) =>
                {
                    candidate
                }
                _ => return false,
            };
            let Some((least, most)) = smem.or(is_named(Field::Smem).then_some((1, DEFAULT_SMEM))) else {
                return false;
            };
            if !passes(block, least) {
                return false;
            }
            // A verdict is the same for all bytes that leave the occupancy as it is, up to some limit.
            let most = if least == most { most } else { most.min(self.bytes_that_cost_nothing(block)) };
            let has_all = least == most || (least < most && passes(block, most));
            smem = if has_all { Some((least, most)) } else { smem };
            has_all
        });
        Passing { block: [0; 3], warps, smem: smem.unwrap_or_default() }
    }

    fn bytes_that_cost_nothing(&self, block: [u32; 3]) -> u32 {
        let (planned, threads) = (&self.case.planned, volume(block) as u32);
        let budget = |target: &Target| {
            let kernel = target.resources(&planned.spec, 1);
            target
                .arch
                .smem_budget(kernel, threads, target.arch.occupancy(kernel, threads).warps())
                .unwrap_or(0)
        };
        planned.targets.iter().map(budget).min().unwrap_or(0)
    }
}

/// In `deny`, the findings that blame a token as a whole and no one axis of it.
pub const WHOLE: u8 = 1 << 3;

const fn part_of(finding: &Finding) -> u8 {
    if let Some(axis) = finding.axis { 1 << axis } else { WHOLE }
}

/// Stops the build at an error that blames the token of this number. `parts` has a bit for each axis to look at.
#[track_caller]
pub const fn deny(outcome: &Outcome<'_>, token: u8, parts: u8) {
    if !outcome.has_error {
        return;
    }
    let review = outcome.attribute.review(outcome.site);
    let verdict = review.verdict();
    each!(finding in verdict.findings() => {
        if finding.is_error() && finding.token.number() == token && parts & part_of(finding) != 0 {
            panic!("{}", review.message(finding).text().as_str());
        }
    });
}

/// Stops the build at a fault of a parameter.
#[track_caller]
pub const fn refuse(fault: Option<ParamFault>) {
    if let Some(fault) = fault {
        panic!("{}", Fault::Param(fault).text().as_str());
    }
}
