//! Takes each instruction of a function once, and sums up what a caller or a launch needs to know.

use super::flow::Flow;
use super::limits::{Limits, has_block};
use super::registers::{Indices, Registers, Value, carried};
use super::sum::{Factor, Sum};
use super::syntax::{Function, Instruction, address};
use super::uses::{ALL_AXES, Uses, has_effect};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// The ends of further striding loops are ignored, which keeps the time for a call constant.
const MAX_STRIDES: usize = 8;
/// A constant step up to this goes through a thread's own items. A larger one may be meant as the grid's size.
const MAX_SMALL_STEP: i128 = 16;

#[derive(Clone, Default)]
pub struct Summary {
    pub uses: Uses,
    /// What holds at every write to global memory. `None` if it has none.
    pub effects: Option<Limits>,
    /// The kinds of `Step` for which some write is in no loop that takes such steps.
    pub missing_steps: Step,
    /// For each loop that ends only when its counter passes an invariant: the counter's step, and that invariant.
    pub strides: Vec<(Step, Sum)>,
    /// A bit for each axis whose index goes across the work in steps that are not known to be the grid's. Such a loop
    /// is written for some grid that the code does not show.
    pub other_steps: u8,
    /// Whether it halves `blockDim.x` in a loop with a barrier.
    pub halves: bool,
    /// See `Sum::block_dependence`.
    pub block_dependence: u8,
    /// What it returns, if that is an invariant.
    pub result: Option<Sum>,
    pub max_index: Option<u32>,
    /// The parameters that it stores through.
    pub stores: Vec<usize>,
}

/// A set of steps by which a loop goes across the whole grid. `step` gives the bits.
pub type Step = u8;

/// A multiple of `gridDim * blockDim` if it is by threads, and else of `gridDim`.
pub fn step(axis: u8, is_by_threads: bool) -> Step {
    1 << (axis + 3 * u8::from(is_by_threads))
}

/// The `Step` of a loop that adds this to its counter. It is 0 for a small constant.
fn step_of(added: &Sum) -> Option<Step> {
    match added.only_term()? {
        (&[Factor::GridDim(axis)], 1..) => Some(step(axis, false)),
        (&[Factor::BlockDim(axis), Factor::GridDim(same)], 1..) if axis == same => Some(step(axis, true)),
        ([], ..=MAX_SMALL_STEP) => Some(0),
        _ => None,
    }
}

/// A compiler may count a loop's rounds in advance, as `(end - index) / step`. If `value` is such a count, this gives
/// the loop's `Summary::other_steps`.
fn other_steps_in(value: &Sum) -> u8 {
    let Some(([Factor::Quotient(parts)], 1)) = value.only_term() else { return 0 };
    let subtracted =
        parts[0].terms().filter(|&(_, coefficient)| coefficient < 0 && step_of(&parts[1]).is_none());
    let axis_of = |factor: &Factor| if let Factor::Block(axis) = factor { 1 << axis } else { 0 };
    subtracted.flat_map(|(factors, _)| factors).fold(0, |axes, factor| axes | axis_of(factor))
}

impl Summary {
    /// For a function that may write anything anywhere.
    pub fn opaque(uses: Uses) -> Summary {
        Summary {
            uses,
            effects: Some(Limits::default()),
            missing_steps: Step::MAX,
            block_dependence: ALL_AXES,
            ..Summary::default()
        }
    }

    fn add_effect(&mut self, limits: Limits) {
        self.effects = Some(self.effects.take().map_or(limits.clone(), |others| others.or(&limits)));
    }
}

#[derive(Default)]
struct Loop {
    has_barrier: bool,
    /// Whether it takes the lowest bit of a number, as a reduction does that copes with an odd size.
    tests_parity: bool,
    /// The steps that are taken in it, outside its inner loops.
    steps: Step,
    /// The `Test::counter` of each way out.
    exits: Vec<Option<(usize, Sum)>>,
}

struct Walk<'a> {
    function: &'a Function<'a>,
    callees: &'a HashMap<&'a str, Rc<Summary>>,
    flow: &'a Flow,
    registers: Registers<'a>,
    summary: Summary,
    /// The values that are stored for the next call, or that the last call has returned, by name and offset.
    passed: HashMap<(&'a str, u32), Rc<Sum>>,
    results: Vec<Option<Sum>>,
    loops: HashMap<usize, Loop>,
    /// The run of each write to global memory, with the `missing_steps` of the function that makes it.
    effects: Vec<(usize, Step)>,
    /// The step that a loop adds to a register.
    counters: HashMap<(usize, usize), Step>,
    /// For each register that is written in several places, a bit for each axis of `blockIdx` that went into it.
    index_axes: HashMap<usize, u8>,
    /// Each loop with a register that it halves, and the registers that start from `blockDim.x` or its half.
    halvings: Vec<(usize, usize)>,
    from_block_dim: HashSet<usize>,
}

/// `uses` and `callees` cover every function that it calls.
pub fn walk<'a>(
    function: &'a Function<'a>,
    instructions: &[Instruction<'a>],
    uses: Uses,
    callees: &'a HashMap<&'a str, Rc<Summary>>,
) -> Summary {
    let Some(flow) = &Flow::new(instructions) else { return Summary::opaque(uses) };
    let mut walk = Walk {
        function,
        callees,
        flow,
        registers: Registers::new(instructions, &function.params, function.is_kernel),
        summary: Summary { uses, ..Summary::default() },
        passed: HashMap::new(),
        results: Vec::new(),
        loops: HashMap::new(),
        effects: Vec::new(),
        counters: HashMap::new(),
        index_axes: HashMap::new(),
        halvings: Vec::new(),
        from_block_dim: HashSet::new(),
    };
    // Limits are invariant, so those of the way into a loop still hold after a jump back to its start.
    let mut entering = vec![None::<(Limits, Indices)>; flow.0.len()];
    for (index, run) in flow.0.iter().enumerate() {
        let (limits, indices) = entering[index].take().unwrap_or_default();
        let (instructions, innermost) =
            (&instructions[run.instructions.clone()], flow.loops_around(index).next());
        walk.registers.indices = if innermost == Some(index) { Indices::default() } else { indices };
        if !matches!(run.previous[..], [only] if only + 1 == index) {
            walk.registers.run = index;
        }
        walk.registers.is_in_loop = innermost.is_some();
        walk.passed = HashMap::new();
        instructions.iter().for_each(|instruction| walk.take(instruction, index, &limits));

        let last = instructions.last().filter(|last| matches!(last.name(), "bra" | "ret" | "exit" | "trap"));
        let guard =
            last.and_then(|last| last.guard).map(|(name, value)| (walk.registers.test(&[name]), value));
        for &(next, is_branch) in &run.next {
            let shown = guard.as_ref().map(|(test, value)| &test.limits[usize::from(*value == is_branch)]);
            let limits = shown.iter().fold(limits.clone(), |limits, shown| limits.and(shown));
            entering[next] = Some(match entering[next].take() {
                Some((other_limits, indices)) => {
                    (other_limits.or(&limits), indices.or(&walk.registers.indices))
                }
                None => (limits, walk.registers.indices.clone()),
            });
        }
        let ends_here = last.is_some_and(|last| matches!(last.name(), "ret" | "exit"));
        for around in flow.loops_around(index) {
            if ends_here
                || run.next.iter().any(|&(next, _)| flow.loops_around(next).all(|other| other != around))
            {
                let counter = guard.as_ref().and_then(|(test, _)| test.counter.clone());
                walk.loops.entry(around).or_default().exits.push(counter);
            }
        }
    }
    walk.finish()
}

impl<'a> Walk<'a> {
    fn take(&mut self, instruction: &Instruction<'a>, run: usize, limits: &Limits) {
        let mut has_barrier =
            matches!(instruction.name(), "bar" | "barrier") && Uses::of(instruction).has_barrier;
        let guarded = |registers: &Registers<'_>| match instruction.guard {
            Some((name, value)) => limits.clone().and(&registers.test(&[name]).limits[usize::from(value)]),
            None => limits.clone(),
        };
        if let Some((name, arguments, result)) =
            (instruction.name() == "call").then(|| instruction.call()).flatten()
        {
            let callee = self.callees.get(name).cloned().unwrap_or_default();
            has_barrier = callee.uses.has_barrier;
            self.call(&callee, &arguments, result, run, guarded(&self.registers));
        } else if instruction.op.starts_with("st.param") {
            self.pass(instruction);
        } else {
            if has_effect(instruction) {
                self.summary.add_effect(guarded(&self.registers));
                self.effects.push((run, Step::MAX));
                if let ("st" | "atom" | "red", Some(at)) =
                    (instruction.name(), instruction.tokens.iter().position(|&token| token == "["))
                {
                    for term in self
                        .registers
                        .number(instruction.tokens.get(at + 1..at + 2).unwrap_or_default())
                        .terms()
                    {
                        if let (&[Factor::Param { index, offset: 0, bytes: 8 }], 1) = term {
                            self.summary.stores.push(index);
                        }
                    }
                }
            }
            self.compute(instruction, run);
        }
        let tests_parity = instruction.name() == "and" && instruction.tokens.last() == Some(&"1");
        for around in self.flow.loops_around(run).filter(|_| has_barrier || tests_parity) {
            let around = self.loops.entry(around).or_default();
            around.has_barrier |= has_barrier;
            around.tests_parity |= tests_parity;
        }
    }

    fn compute(&mut self, instruction: &Instruction<'a>, run: usize) {
        if instruction.written().next().is_none() {
            return self.registers.escape(instruction.tokens);
        }
        let returned = instruction
            .operands()
            .nth(1)
            .and_then(address)
            .and_then(|place| self.passed.get(&place).cloned());
        // No vector that is loaded from a parameter has more lanes.
        let values = [0, 1, 2, 3].map(|lane| match (&returned, instruction.written().nth(lane)) {
            (_, None) => Value::Unknown,
            (Some(returned), _) if lane == 0 && instruction.guard.is_none() => {
                Value::Number(returned.clone())
            }
            _ => self.registers.result(instruction, lane),
        });
        if let Value::Number(value) = &values[0] {
            self.summary.other_steps |= other_steps_in(value);
        }
        for (name, value) in
            instruction.written().zip(values.into_iter().chain(std::iter::repeat(Value::Unknown)))
        {
            if let (Some(register), Value::Number(value)) = (self.registers.set(name, value.clone()), value) {
                self.note_counter(register, &value, run);
            }
        }
    }

    /// Looks for the updates of a striding loop and of a halving loop.
    fn note_counter(&mut self, register: usize, value: &Sum, run: usize) {
        let halved = match value.only_term() {
            Some(([Factor::Quotient(parts)], 1)) if parts[1].number() == Some(2) => Some(&parts[0]),
            _ => None,
        };
        if *halved.unwrap_or(value) == Factor::BlockDim(0).into() {
            self.from_block_dim.insert(register);
        }
        let axes_of = |factor: &Factor| match factor {
            Factor::Block(axis) => 1 << axis,
            Factor::Carried { register, .. } => self.index_axes.get(register).copied().unwrap_or(0),
            _ => 0,
        };
        let axes =
            value.terms().flat_map(|(factors, _)| factors).fold(0, |axes, factor| axes | axes_of(factor));
        *self.index_axes.entry(register).or_default() |= axes;
        let Some(around) = self.flow.loops_around(run).next() else { return };
        if halved.and_then(carried) == Some((register, Sum::default())) {
            self.halvings.push((around, register));
        }
        let added = carried(value).filter(|&(own, _)| own == register).unwrap_or_default().1;
        let Some(step) = step_of(&added) else { return };
        self.loops.entry(around).or_default().steps |= step;
        self.counters.insert((around, register), step);
    }

    /// An `st.param`, which gives an argument to the next call, or a result to the caller.
    fn pass(&mut self, instruction: &Instruction<'a>) {
        self.registers.escape(instruction.tokens);
        let mut operands = instruction.operands();
        let (Some(place), Some(source)) = (operands.next().and_then(address), operands.next()) else {
            return;
        };
        let is_whole =
            instruction.guard.is_none() && (instruction.op.ends_with("32") || instruction.op.ends_with("64"));
        let value = self.registers.number(if is_whole { source } else { &[] });
        if Some(place) == self.function.result.zip(Some(0)) {
            self.results.push(value.is_invariant().then(|| Sum::clone(&value)));
        }
        self.passed.insert(place, value);
    }

    fn call(
        &mut self,
        callee: &Summary,
        arguments: &[&'a str],
        result: Option<&'a str>,
        run: usize,
        limits: Limits,
    ) {
        let passed = std::mem::take(&mut self.passed);
        let argument = |index: usize, offset| {
            passed.get(&(*arguments.get(index)?, offset)).map(|value| Sum::clone(value))
        };
        if let Some(effects) = &callee.effects {
            let own = effects.values().filter_map(|value| value.with_arguments(&argument));
            self.summary.add_effect(own.fold(limits, |limits, value| {
                limits.and(&Limits::of_negative(&value, self.function.is_kernel))
            }));
            self.effects.push((run, callee.missing_steps));
        }
        self.summary.strides.extend(
            callee.strides.iter().filter_map(|(step, end)| Some((*step, end.with_arguments(&argument)?))),
        );
        self.summary.other_steps |= callee.other_steps;
        self.summary.halves |= callee.halves;
        self.summary.block_dependence |= callee.block_dependence;
        let value = callee.result.as_ref().and_then(|value| value.with_arguments(&argument));
        self.passed.extend(result.zip(value).map(|(name, value)| ((name, 0), Rc::new(value))));
    }

    fn finish(self) -> Summary {
        let Walk { flow, loops, counters, mut summary, .. } = self;
        for (run, missing) in self.effects {
            let steps = flow.loops_around(run).filter_map(|around| loops.get(&around));
            summary.missing_steps |= steps.fold(missing, |missing, around| missing & !around.steps);
        }
        for (&first, Loop { exits, .. }) in &loops {
            for (register, end) in exits.iter().flatten() {
                match counters.get(&(first, *register)) {
                    Some(&step @ 1..) if exits.len() == 1 => summary.strides.push((step, end.clone())),
                    None if !has_block(end) => {
                        summary.other_steps |= self.index_axes.get(register).unwrap_or(&0)
                    }
                    _ => {}
                }
            }
        }
        summary.strides.sort();
        summary.strides.dedup();
        summary.strides.truncate(MAX_STRIDES);
        summary.halves |= self.halvings.iter().any(|(around, register)| {
            self.from_block_dim.contains(register)
                && loops.get(around).is_some_and(|around| around.has_barrier && !around.tests_parity)
        });
        summary.max_index = self.registers.max_index;
        summary.block_dependence |= self.registers.block_dependence;
        Summary { result: <[_; 1]>::try_from(self.results).ok().and_then(|[result]| result), ..summary }
    }
}
