//! Finds the configs whose numbers a condition may keep from the launch, as `if TILE <= 32` does. A fault in such a
//! config only warns. A condition counts wherever it stands in the function, if it tests a constant that the config
//! is computed from.

use super::found::Origin;
use super::scope::Names;
use super::value::Value;
use super::walk::Walk;
use crate::resolve::Conversion;
use std::mem;

/// Among the tested names, this stands for every config.
pub const EVERY_CONFIG: &str = "*";
/// This stands for every named constant, since one may be computed from another.
const EVERY_CONSTANT: &str = "CONST";
/// Each `let` inherits the names of its value, so there has to be an end.
const MAX_NAMES: usize = 64;

impl Walk {
    /// Runs `read`, and takes the names of the constants that its result may depend on.
    pub(super) fn reading<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> (T, Names) {
        let outer = mem::take(&mut self.names_read);
        let result = read(self);
        let names = mem::replace(&mut self.names_read, outer);
        (result, if names.len() > MAX_NAMES { [EVERY_CONFIG.into()].into() } else { names })
    }

    /// Reads what a branch or an early exit depends on.
    pub(super) fn condition(&mut self, read: impl FnOnce(&mut Self) -> Value) -> Value {
        let (value, names) = self.reading(|walk| {
            let value = read(walk);
            walk.decides(&[&value]);
            value
        });
        self.tested.extend(names);
        value
    }

    /// If these values are all constants, a branch on them may be dead code.
    pub(super) fn decides(&mut self, values: &[&Value]) {
        let nums = values.iter().map(|value| value.num(Conversion::Operand)).collect::<Option<Vec<_>>>();
        let name = nums
            .map(|nums| if nums.iter().any(|num| num.is_named()) { EVERY_CONSTANT } else { EVERY_CONFIG });
        self.names_read.extend(name.map(String::from));
    }

    /// The code looks at the result of a check, so it may fall back on another config.
    pub(super) fn asks(&mut self, value: &Value) {
        let Value::Verdict(sites, _) = value else { return };
        for &site in sites {
            self.found.sites[site].is_doubtful = true;
            // A config from a helper or a closure's parameter may be any of the function's own.
            self.tested
                .extend((self.found.sites[site].origin == Origin::Foreign).then(|| EVERY_CONFIG.into()));
        }
    }

    /// Marks the doubtful sites, once the whole body has been read.
    pub(super) fn doubt_what_is_tested(&mut self) {
        for site in &mut self.found.sites {
            let is_named =
                site.unbranched(false).iter().flat_map(|field| &field.nums).any(|num| num.is_named());
            site.is_doubtful |= self.tested.contains(EVERY_CONFIG)
                || (is_named && self.tested.contains(EVERY_CONSTANT))
                || site.fields.iter().any(|field| !field.names.is_disjoint(&self.tested))
                || (site.fate.is_spare && !site.fate.is_used);
        }
    }
}
