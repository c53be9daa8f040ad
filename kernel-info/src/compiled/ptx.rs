//! PTX: the declarations that bear on a launch.

use crate::{Error, Kernel, text};
use launch_config_arch::Cc;
use launch_config_arch::check::Compiled;
use launch_config_ptx::syntax::{Function, Module, Opcode, Operand, Space, Variable};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt::Display;

/// A kernel that synchronises its grid has all of these. It takes the address of the grid's barrier from a register, traps
/// if the launch has given none, and adds to it atomically. `this_grid()` and `is_valid()` only read the register.
const GRID_SYNC: [&str; 4] = ["%envreg1", "trap", "barrier", "atom"];
const WAIT: &str = "griddepcontrol.wait";
/// Stands for a call of a function whose code is not known.
const OTHER_CODE: &str = "call";

pub fn parse_ptx(bytes: &[u8]) -> Result<Module, Error> {
    Module::parse(text::decode(bytes).trim_end_matches('\0')).map_err(damaged)
}

/// The module's target, and its kernels.
pub fn kernels_of(module: &Module) -> Result<(Cc, Vec<Kernel>), Error> {
    let cc = module.target.as_deref().and_then(Cc::parse);
    let cc = cc.ok_or_else(|| damaged("it has no `.target` with a capability"))?;
    let functions =
        module.functions.iter().map(|function| Ok((&*function.name, Mentions::of(module, function)?)));
    let functions = functions.collect::<Result<BTreeMap<_, _>, Error>>()?;
    let kernel = |function: &Function| {
        let (mut reached, mut names, mut pending) = (BTreeMap::new(), HashSet::new(), vec![&*function.name]);
        while let Some(name) = pending.pop() {
            if let Some(mentions) = functions.get(name).filter(|_| !reached.contains_key(name)) {
                reached.insert(name, mentions);
                pending.extend(&mentions.names);
            }
            names.insert(name);
        }
        let outer =
            module.variables.iter().filter(|it| it.space == Space::Shared && names.contains(&*it.name));
        let shared = Vec::from_iter(outer.chain(reached.values().flat_map(|mentions| &mentions.shared)));
        let end = |end: u32, it: &&Variable| {
            end.checked_next_multiple_of(it.align)?.checked_add(it.bytes.try_into().ok()?)
        };
        let static_smem = shared.iter().filter(|it| !it.is_extern).try_fold(0, end);
        let dims = |name| {
            function.directive(name).map(|axes| [0, 1, 2].map(|axis| axes.get(axis).copied().unwrap_or(1)))
        };
        let figures = Compiled {
            static_smem: static_smem.ok_or_else(|| {
                damaged(format_args!("the shared memory of `{}` is too large", function.name))
            })?,
            has_extern_smem: shared.iter().any(|it| it.is_dynamic_shared()),
            syncs_grid: GRID_SYNC.iter().all(|name| names.contains(name)),
            waits: (cc.major() >= 9 && !names.contains(WAIT) && !names.contains(OTHER_CODE)).then_some(false),
            max_threads: dims(".maxntid").map(threads_of),
            required_block: dims(".reqntid"),
            required_cluster: dims(".reqnctapercluster"),
            max_cluster: dims(".maxclusterrank").map(threads_of),
            needs_cluster: dims(".explicitcluster").is_some(),
            counts_clusters: dims(".blocksareclusters").is_some(),
            ..Compiled::default()
        };
        let sizes = function.params.iter().map(|param| param.bytes.try_into().unwrap_or(u32::MAX));
        Ok(Kernel { param_sizes: Some(sizes.collect()), ..Kernel::new(&function.name, figures) })
    };
    Ok((cc, module.functions.iter().filter(|it| it.is_kernel).map(kernel).collect::<Result<_, Error>>()?))
}

/// What the code of one function uses.
struct Mentions<'a> {
    /// Functions, variables from outside, special registers, and the names above for instructions.
    names: HashSet<&'a str>,
    /// The shared variables that it declares itself.
    shared: Vec<Variable>,
}

impl<'a> Mentions<'a> {
    fn of(module: &'a Module, function: &'a Function) -> Result<Mentions<'a>, Error> {
        let (body, mut names, mut used) =
            (module.body(function).map_err(damaged)?, HashSet::new(), BTreeSet::new());
        for instruction in &body.instructions {
            let is_elsewhere = instruction
                .call()
                .is_some_and(|call| call.callee.and_then(|name| module.function(name)).is_none());
            names.extend(match instruction.opcode {
                _ if is_elsewhere => Some(OTHER_CODE),
                _ if instruction.text == WAIT => Some(WAIT),
                Opcode::Trap | Opcode::Atom => Some(instruction.name()),
                _ => matches!(instruction.name(), "bar" | "barrier").then_some("barrier"),
            });
            for leaf in instruction.operands.iter().flat_map(Operand::leaves) {
                match *leaf {
                    Operand::Symbol(name) => _ = names.insert(name),
                    Operand::Variable(index) => _ = used.insert(index),
                    _ => {}
                }
            }
        }
        let shared =
            used.into_iter().map(|index| &body.variables[index]).filter(|it| it.space == Space::Shared);
        Ok(Mentions { names, shared: shared.cloned().collect() })
    }
}

/// The threads that launch bounds of these axes allow.
pub(super) fn threads_of(dims: [u32; 3]) -> u32 {
    dims.into_iter().fold(1, u32::saturating_mul)
}

fn damaged(detail: impl Display) -> Error {
    Error::damaged("PTX", detail)
}
