//! What the walk knows at a point of the body, beyond the names in scope.

use super::site::{Names, Parts};
use super::value::Condition;
use std::collections::HashMap;
use std::rc::Rc;

/// What holds for a config on every path to here.
#[derive(Clone, Copy, Default)]
pub struct State {
    pub is_checked: bool,
    pub overwritten: Parts,
    /// Whether it is gone on this path: its variable has been given another config, or another path built it.
    pub is_replaced: bool,
}

/// By the index of the site. A site that nothing has happened to is left out.
pub type Flow = HashMap<usize, State>;

/// One of several paths, at its end.
pub struct Path {
    pub flow: Flow,
    /// The number of sites by then.
    pub sites: usize,
}

#[derive(Default)]
pub struct Guards {
    /// What each enclosing branch tests.
    pub branches: Vec<Names>,
    /// What the early exits so far test. `None` before the first.
    pub exits: Option<Rc<Names>>,
    /// What any condition so far tests, on any path.
    pub all: Names,
    /// What the expression that is being read has tested so far.
    pub tested: Names,
    /// For each variable: the names that its constant value comes from, and those that its value tests.
    pub variables: HashMap<String, (Names, Names)>,
}

/// What a branch depends on.
#[derive(Clone)]
pub struct Choice {
    pub condition: Condition,
    pub tested: Names,
}
