//! Reads the assumptions of each kernel in some PTX, with the functions that it calls.
//!
//! It is no interpreter. It takes each instruction once, keeps integers as polynomials, and notes which tests hold at
//! every write to global memory. Whatever it cannot follow is unknown, and a fact that depends on that is left out.

mod flow;
mod limits;
mod registers;
mod spelling;
mod sum;
mod syntax;
mod uses;
mod walk;

use super::Assumptions;
use crate::c_type::{Param, Struct};
use launch_config_arch::check::{BlockUse, Share};
use limits::Work;
use spelling::Spelling;
use std::collections::HashMap;
use std::rc::Rc;
use syntax::{Function, Module, instructions};
use uses::Uses;
use walk::{Summary, step, walk};

/// Calls that nest deeper are not followed, so that the stack cannot overflow.
const MAX_CALL_DEPTH: usize = 64;
/// The functions that the driver provides, each with whether a call of it is part of a kernel's work.
const SYSTEM_CALLS: [(&str, bool); 4] =
    [("vprintf", true), ("malloc", true), ("free", true), ("__assertfail", false)];

/// What PTX shows about a kernel. Its parameters have no names there, so `named` finishes it.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// See `Compiled::waits`.
    pub waits: Option<bool>,
    /// All but `work`.
    assumptions: Assumptions,
    work: [Option<Work>; 3],
    stores: Vec<usize>,
}

/// The kernels by their symbols. One that calls code which is not in the PTX is left out.
pub fn read_assumptions(ptx: &str) -> HashMap<String, Reading> {
    let module = Module::parse(ptx);
    let system = |(name, has_effect)| {
        let summary = Summary { block_dependence: 0, ..Summary::opaque(Uses::default()) };
        (name, Some(Rc::new(if has_effect { summary } else { Summary::default() })))
    };
    let mut reader = Reader {
        functions: module.functions.iter().map(|function| (function.name, function)).collect(),
        summaries: SYSTEM_CALLS.map(system).into(),
    };
    let can_wait = module.cc.is_some_and(|cc| cc.major() >= 9);
    let read = |kernel: &Function<'_>| {
        let summary = reader.summary(kernel.name, 0)?;
        Some((
            kernel.name.into(),
            Reading { waits: can_wait.then_some(summary.uses.waits), ..Reading::of(&summary) },
        ))
    };
    module.functions.iter().filter(|function| function.is_kernel).filter_map(read).collect()
}

struct Reader<'a> {
    functions: HashMap<&'a str, &'a Function<'a>>,
    summaries: HashMap<&'a str, Option<Rc<Summary>>>,
}

impl Reader<'_> {
    /// `None` for a function that is recursive or defined elsewhere, that is called through a pointer, or that calls
    /// such a function.
    fn summary(&mut self, name: &str, depth: usize) -> Option<Rc<Summary>> {
        if let Some(known) = self.summaries.get(name) {
            return known.clone();
        }
        let function = *self.functions.get(name).filter(|_| depth < MAX_CALL_DEPTH)?;
        self.summaries.insert(function.name, None);
        let tokens = function.tokens();
        let (instructions, mut uses, mut callees) = (instructions(&tokens), Uses::default(), HashMap::new());
        for instruction in &instructions {
            uses.add(Uses::of(instruction));
            if instruction.name() == "call" {
                let (name, ..) = instruction.call()?;
                uses.add(callees.entry(name).or_insert(self.summary(name, depth + 1)?).uses);
            }
        }
        let summary = Rc::new(walk(function, &instructions, uses, &callees));
        self.summaries.insert(function.name, Some(summary.clone()));
        Some(summary)
    }
}

impl Reading {
    fn of(kernel: &Summary) -> Reading {
        let [threads, blocks, block_dims, _] = kernel.uses.reads;
        let work = [0, 1, 2]
            .map(|axis| kernel.effects.as_ref()?.work(axis).filter(|_| kernel.other_steps >> axis & 1 == 0));
        let (mut striding_axes, mut takes_any_block) = (0, threads & 1 != 0 && !kernel.uses.cooperates);
        for (axis, work) in (0..).zip(&work) {
            let is_by_threads = matches!(work, Some(Work { share: Share::PerThread(_), .. }));
            striding_axes |=
                u8::from(work.as_ref().is_some_and(|work| strides(kernel, step(axis, is_by_threads), work)))
                    << axis;
            takes_any_block &= match 1 << axis {
                bit if (threads | block_dims) & bit != 0 => {
                    is_by_threads && kernel.block_dependence & bit == 0
                }
                bit => blocks & bit == 0 || work.is_some(),
            };
        }
        let block = match () {
            _ if takes_any_block => BlockUse::Any,
            _ if kernel.halves => BlockUse::PowerOfTwo,
            _ if kernel.uses.reads_thread_x && block_dims & 1 == 0 && !kernel.uses.syncs_grid => {
                BlockUse::Fixed
            }
            _ => BlockUse::Unknown,
        };
        Reading {
            waits: None,
            stores: kernel.stores.clone(),
            assumptions: Assumptions {
                reads: Some(kernel.uses.reads),
                striding_axes,
                block,
                max_index: kernel
                    .max_index
                    .filter(|_| work[0].as_ref().is_some_and(|work| work.without_rounding().is_none())),
                has_atomics: Some(kernel.uses.has_atomics),
                ..Assumptions::default()
            },
            work: work.map(|work| work.map(|work| work.without_rounding().unwrap_or(work))),
        }
    }

    /// Work that has no words in these parameters is left out.
    pub fn named(&self, params: &[Param], structs: &[Struct]) -> Assumptions {
        let named = |work: &Work| Some((Spelling { params, structs }.sum(&work.items)?, work.share));
        Assumptions {
            work: self.work.each_ref().map(|work| named(work.as_ref()?)),
            stores: (0..)
                .zip(params)
                .filter(|(at, param)| {
                    self.stores.contains(at) && matches!(param.ty, crate::c_type::CType::Pointer { .. })
                })
                .map(|(_, param)| param.name.clone())
                .collect(),
            ..self.assumptions.clone()
        }
    }
}

/// Whether any grid covers the work. Every write must be in a loop that takes this step, and such a loop must run to
/// the end of the work. The others are then those that a compiler adds when it unrolls.
fn strides(kernel: &Summary, step: u8, work: &Work) -> bool {
    let is_the_end = |end| work.items.plus(-1, end).is_some_and(|difference| difference.number().is_some());
    kernel.missing_steps & step == 0
        && kernel.strides.iter().any(|(own, end)| *own == step && is_the_end(end))
}
