//! Takes the runs of one function in order, and sums up what its callers need to know.

use super::influence::{self, FIRST_INDEX, GRID_SIZE, LAUNCH};
use super::limits::{Limits, Tile};
use super::registers::{Indices, Registers, Value};
use super::sum::{Factor, Sum};
use super::uses::{Uses, destination, has_effect, is_barrier};
use crate::syntax::{Body, Call, Flow, Function, Instruction, Opcode, Operand, Space, Type};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// The ends of further striding loops are ignored, which keeps the time for a call constant.
const MAX_STRIDES: usize = 8;
/// A constant step up to this goes through a thread's own items. A larger one may be meant as the grid's size.
const MAX_SMALL_STEP: i128 = 16;

#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub uses: Uses,
    /// What holds at every write to global memory. `None` if it has none.
    pub effects: Option<Limits>,
    /// The kinds of `Step` for which some write is in no loop that takes such steps.
    pub missing_steps: Step,
    /// For each loop that ends only when its counter passes an invariant: the counter's step, and that invariant.
    pub strides: Vec<(Step, Sum)>,
    /// The axes on which some loop takes steps of the grid.
    pub stepping_axes: u8,
    /// The axes whose index goes across the work in steps that are not known to be the grid's. Such a loop is written
    /// for some grid that the code does not show.
    pub other_steps: u8,
    /// The axes on which it may multiply `blockIdx` by `blockDim`.
    pub scaled_axes: u8,
    /// Whether it halves `blockDim.x` in a loop with a barrier.
    pub halves: bool,
    /// Whether a loop over the grid's x counts in 64 bits.
    pub has_wide_counter: bool,
    /// See `Registers::index_types`. Those of the functions that it calls are left out.
    pub index_types: Vec<(Tile, u64)>,
    /// The bits of `influence::LAUNCH` for all that it does, and those of the parameters that it stores through.
    pub influences: u128,
    pub stores: u128,
    /// What it returns, if that is an invariant.
    pub result: Option<Sum>,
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

fn axes_of(steps: Step) -> u8 {
    (steps | steps >> 3) & 0b111
}

/// A compiler may count a loop's rounds in advance, as `(end - index) / step`. If `value` is such a count, this gives
/// the loop's `Summary::other_steps`.
fn other_steps_in(value: &Sum) -> u8 {
    let Some(Factor::Quotient(parts)) = value.only_factor() else { return 0 };
    let subtracted = parts[0].without(|_, coefficient| coefficient > 0 || step_of(&parts[1]).is_some());
    (influence::of_launch(&subtracted) / FIRST_INDEX) as u8
}

impl Summary {
    /// For a function that may write anything anywhere.
    pub fn writing(uses: Uses) -> Summary {
        Summary { uses, effects: Some(Limits::default()), missing_steps: Step::MAX, ..Summary::default() }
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
    function: &'a Function,
    flow: &'a Flow,
    registers: Registers,
    summary: Summary,
    /// The values that are stored for the next call, or that the last call has returned, by variable, offset and size.
    passed: HashMap<(usize, u32, u32), Rc<Sum>>,
    /// Each value that is stored as the result, if it is known and fills that.
    results: Vec<Option<Rc<Sum>>>,
    /// By their first runs.
    loops: HashMap<usize, Loop>,
    /// The run of each write to global memory, with the `missing_steps` of the function that makes it.
    effects: Vec<(usize, Step)>,
    /// The predicates that decide what runs.
    guards: Vec<usize>,
    /// For each register that is written in several places, the runs of those.
    writes: HashMap<usize, Vec<usize>>,
    /// The step that a loop adds to a register, and whether that has 64 bits.
    counters: HashMap<(usize, usize), (Step, bool)>,
    /// The axes on which a register moves along with the grid's steps, as an index or a pointer does.
    moving: HashMap<usize, u8>,
    /// Each loop with a register that it halves, and the registers that start from `blockDim.x` or its half.
    halvings: Vec<(usize, usize)>,
    from_block_dim: HashSet<usize>,
}

/// `uses` covers every function that it calls. `callees` has those by the places of their calls.
pub fn walk(
    function: &Function,
    body: &Body<'_>,
    uses: Uses,
    callees: &HashMap<usize, Rc<Summary>>,
) -> Summary {
    let Ok(flow) = &body.flow() else {
        return Summary { influences: LAUNCH, scaled_axes: 0b111, ..Summary::writing(uses) };
    };
    let mut walk = Walk {
        function,
        flow,
        registers: Registers::new(function, body),
        summary: Summary { uses, ..Summary::default() },
        passed: HashMap::new(),
        results: Vec::new(),
        loops: HashMap::new(),
        effects: Vec::new(),
        guards: Vec::new(),
        writes: HashMap::new(),
        counters: HashMap::new(),
        moving: HashMap::new(),
        halvings: Vec::new(),
        from_block_dim: HashSet::new(),
    };
    // Limits are invariant, so those of the way into a loop still hold after a jump back to its start.
    let mut entering = vec![None::<(Limits, Indices)>; flow.runs.len()];
    for (index, run) in flow.runs.iter().enumerate() {
        let ((mut limits, indices), innermost) =
            (entering[index].take().unwrap_or_default(), flow.loops_around(index).next());
        walk.registers.indices = if innermost == Some(index) { Indices::new() } else { indices };
        if !matches!(run.previous[..], [only] if only + 1 == index) {
            walk.registers.run = index;
        }
        walk.registers.is_in_loop = innermost.is_some();
        walk.passed = HashMap::new();
        // The limits where the run's last branch is taken.
        let mut taken = limits.clone();
        for at in run.instructions.clone() {
            let instruction = &body.instructions[at];
            let test = instruction.guard.map(|guard| walk.registers.test(guard)).unwrap_or_default();
            taken = limits.clone().and(&test.limits[1]);
            walk.take(instruction, callees.get(&at), index, &taken);
            let ends = matches!(instruction.opcode, Opcode::Ret | Opcode::Exit | Opcode::Trap);
            if ends || matches!(instruction.opcode, Opcode::Bra | Opcode::Brx) {
                limits = limits.and(&test.limits[0]);
            }
            let leaves = |around| {
                at + 1 == run.instructions.end
                    && run.next.iter().any(|&next| flow.loops_around(next).all(|other| other != around))
            };
            for around in flow.loops_around(index).filter(|&around| ends || leaves(around)) {
                walk.loops.entry(around).or_default().exits.push(test.counter.clone());
            }
        }
        let branches = body.instructions[run.instructions.end - 1].targets().count();
        for (edge, &next) in run.next.iter().enumerate() {
            let (own, indices) = (if edge < branches { &taken } else { &limits }, &walk.registers.indices);
            let (limits, earlier) = entering[next].get_or_insert_with(|| (own.clone(), indices.clone()));
            *limits = limits.or(own);
            earlier.retain(|index| indices.contains(index));
        }
    }
    let results = walk.registers.results();
    walk.registers.feed(&body.passed[function.params.len()..], results, LAUNCH);
    walk.finish()
}

impl Walk<'_> {
    /// `limits` hold where the instruction runs.
    fn take(
        &mut self,
        instruction: &Instruction<'_>,
        callee: Option<&Rc<Summary>>,
        run: usize,
        limits: &Limits,
    ) {
        let (results, written) = (self.registers.results(), instruction.written());
        self.guards.extend(instruction.guard.map(|(predicate, _)| predicate as usize));
        if let Some((call, callee)) = instruction.call().zip(callee) {
            self.call(call, callee, run, limits.clone());
        } else if has_effect(instruction) {
            self.summary.add_effect(limits.clone());
            self.effects.push((run, Step::MAX));
            let (read, destinations) = (usize::from(!written.is_empty()), self.registers.destinations());
            self.registers.feed(&instruction.operands[read..], results, LAUNCH);
            destination(instruction)
                .into_iter()
                .for_each(|base| self.registers.feed(base.elements(), destinations, !LAUNCH));
        } else if written.is_empty() && self.pass(instruction).is_none() {
            self.registers.feed(&instruction.operands, results, LAUNCH);
        }
        // No lane may see what another has written.
        let values = Vec::from_iter(written.iter().map(|&to| (to as usize, self.result(instruction, to))));
        for (to, value) in values {
            if let Value::Number(value) = &value {
                let is_wide =
                    instruction.has("wide") || instruction.types().next().map(Type::bits) == Some(64);
                self.note(to, value, run, is_wide);
            }
            if self.registers.all[to].writes > 1 {
                self.writes.entry(to).or_default().push(run);
            }
            self.registers.set(to, value);
        }
        let has_barrier = is_barrier(instruction) || callee.is_some_and(|callee| callee.uses.has_barrier);
        let tests_parity =
            instruction.opcode == Opcode::And && instruction.operands.last() == Some(&Operand::Integer(1));
        for around in self.flow.loops_around(run).filter(|_| has_barrier || tests_parity) {
            let around = self.loops.entry(around).or_default();
            around.has_barrier |= has_barrier;
            around.tests_parity |= tests_parity;
        }
    }

    fn result(&mut self, instruction: &Instruction<'_>, to: u32) -> Value {
        let lane = instruction.operands[0].elements().iter().position(|own| *own == Operand::Register(to));
        let value =
            lane.filter(|_| instruction.guard.is_none()).and_then(|lane| match place(instruction, 1, lane) {
                Some((index, offset, bytes)) if index < self.function.params.len() => {
                    Some(Sum::from(Factor::Param { index, offset, bytes }).into())
                }
                Some(place) => self.passed.get(&place).cloned().map(Value::Number),
                None => self.registers.result(instruction, lane, to as usize),
            });
        value.unwrap_or_else(|| {
            let passed = if instruction.opcode == Opcode::Selp { u128::MAX } else { LAUNCH };
            self.registers.feed(&instruction.operands[1..], to as usize, passed);
            Value::Unknown
        })
    }

    /// Looks for a product of `blockIdx` and `blockDim`, and for the updates of a striding loop and of a halving loop.
    fn note(&mut self, register: usize, value: &Sum, run: usize, is_wide: bool) {
        self.summary.other_steps |= other_steps_in(value);
        for (factors, _) in value.terms() {
            for axis in 0..3 {
                let may_be = |own: &&Factor| {
                    own.register().is_some() || [Factor::Block(axis), Factor::BlockDim(axis)].contains(own)
                };
                self.summary.scaled_axes |= u8::from(factors.iter().filter(may_be).count() > 1) << axis;
            }
        }
        let halved = match value.only_factor() {
            Some(Factor::Quotient(parts)) if parts[1].number() == Some(2) => Some(&parts[0]),
            _ => None,
        };
        if halved.unwrap_or(value).only_factor() == Some(&Factor::BlockDim(0)) {
            self.from_block_dim.insert(register);
        }
        let Some(around) = self.flow.loops_around(run).next() else { return };
        if halved.and_then(Sum::carried) == Some((register, Sum::default())) {
            self.halvings.push((around, register));
        }
        let Some((from, added)) = value.carried() else { return };
        if !added.has_block() {
            *self.moving.entry(register).or_default() |= (influence::of_launch(&added) / GRID_SIZE) as u8;
        }
        if let Some(step) = step_of(&added).filter(|_| from == register) {
            self.loops.entry(around).or_default().steps |= step;
            self.counters.insert((around, register), (step, is_wide));
        }
    }

    /// An `st.param`, which gives an argument to the next call, or a result to the caller. `None` for anything else.
    fn pass(&mut self, instruction: &Instruction<'_>) -> Option<()> {
        let place @ (variable, offset, bytes) = place(instruction, 0, 0)?;
        let source = instruction.operands.get(1).filter(|_| instruction.guard.is_none());
        let value = source.and_then(|source| self.registers.number(source));
        if let Some(result) = self.function.results.first().filter(|_| variable == self.function.params.len())
        {
            let whole = value.filter(|_| offset == 0 && result.bytes == bytes.into());
            self.results.push(whole.clone());
            return whole.map(drop);
        }
        self.passed.remove(&place);
        self.passed.insert(place, value?);
        // It is not known what the callee does with it.
        None
    }

    fn call(&mut self, call: Call<'_>, callee: &Summary, run: usize, limits: Limits) {
        let (passed, results, destinations) =
            (std::mem::take(&mut self.passed), self.registers.results(), self.registers.destinations());
        self.registers.feed(call.arguments, results, LAUNCH);
        let in_registers =
            Vec::from_iter(call.arguments.iter().map(|argument| self.registers.number(argument)));
        let argument = |index: usize, offset, bytes| match *call.arguments.get(index)? {
            Operand::Variable(variable) => {
                passed.get(&(variable, offset, bytes)).map(|value| Sum::clone(value))
            }
            _ => in_registers[index].as_deref().cloned(),
        };
        for index in (0..call.arguments.len()).filter(|&index| callee.stores & influence::param(index) != 0) {
            argument(index, 0, 8)
                .iter()
                .for_each(|pointer| self.registers.influences.feed(pointer, destinations, !LAUNCH));
        }
        let summary = &mut self.summary;
        if let Some(effects) = &callee.effects {
            let own = effects.values().filter_map(|value| value.with_arguments(&argument));
            summary.add_effect(own.fold(limits, |limits, value| {
                limits.and(&Limits::of_negative(&value, self.function.is_kernel))
            }));
            self.effects.push((run, callee.missing_steps));
        }
        summary.strides.extend(
            callee.strides.iter().filter_map(|(step, end)| Some((*step, end.with_arguments(&argument)?))),
        );
        summary.stepping_axes |= callee.stepping_axes;
        summary.other_steps |= callee.other_steps;
        summary.scaled_axes |= callee.scaled_axes;
        summary.halves |= callee.halves;
        summary.has_wide_counter |= callee.has_wide_counter;
        summary.influences |= callee.influences;
        let Some(result) = &callee.result else { return };
        match (call.results, result.with_arguments(&argument)) {
            (&[Operand::Variable(variable)], Some(value)) => {
                self.passed.extend([4, 8].map(|bytes| ((variable, 0, bytes), Rc::new(value.clone()))))
            }
            _ => self.registers.influences.feed(result, results, LAUNCH),
        }
    }

    fn finish(self) -> Summary {
        let Walk { flow, loops, counters, mut summary, mut registers, .. } = self;
        let (results, destinations) = (registers.results(), registers.destinations());
        let steps_around =
            |run| flow.loops_around(run).filter_map(|first| Some((first, loops.get(&first)?.steps)));
        for (run, missing) in self.effects {
            summary.missing_steps |= steps_around(run).fold(missing, |missing, (_, steps)| missing & !steps);
        }
        match &self.results[..] {
            [Some(only)] if only.is_invariant() => summary.result = Some(Sum::clone(only)),
            all => all.iter().flatten().for_each(|result| registers.influences.feed(result, results, LAUNCH)),
        }
        // A register that moves with the grid's steps forgets where it started. Any other that such a loop carries from
        // turn to turn tells how many turns there were.
        for (register, runs) in &self.writes {
            let carrying =
                runs.iter().flat_map(|&run| steps_around(run)).filter(|&(first, _)| runs[0] < first);
            let own = &mut registers.influences.own[*register];
            *own |= u128::from(carrying.fold(0, |axes, (_, steps)| axes | axes_of(steps))) * FIRST_INDEX;
            *own &=
                !(u128::from(self.moving.get(register).copied().unwrap_or(0)) * (FIRST_INDEX | GRID_SIZE));
        }
        let influences = registers.influences.spread();
        for &predicate in &self.guards {
            // A compiler that unrolls a loop counts its turns from the first index and the step.
            let counted = (influences[predicate] / GRID_SIZE) & (influences[predicate] / FIRST_INDEX) & 0b111;
            summary.influences |= influences[predicate] & LAUNCH & !(counted * (FIRST_INDEX | GRID_SIZE));
        }
        for (&first, Loop { exits, steps, .. }) in &loops {
            summary.stepping_axes |= axes_of(*steps);
            for (register, end) in exits.iter().flatten() {
                match counters.get(&(first, *register)) {
                    Some(&(step @ 1.., is_wide)) if exits.len() == 1 => {
                        summary.strides.push((step, end.clone()));
                        summary.has_wide_counter |= is_wide && axes_of(step) == 1;
                    }
                    None if !end.has_block() => {
                        summary.other_steps |= ((influences[*register] & LAUNCH) / FIRST_INDEX) as u8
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
        summary.influences |= influences[results];
        Summary { stores: influences[destinations], index_types: registers.index_types, ..summary }
    }
}

/// For an `ld.param` or an `st.param` of integers whose address is this operand: the variable, and the offset and the
/// size of one lane.
fn place(instruction: &Instruction<'_>, operand: usize, lane: usize) -> Option<(usize, u32, u32)> {
    let is_of_params =
        matches!(instruction.opcode, Opcode::Ld | Opcode::St) && instruction.spaces().eq([Space::Param]);
    let (Operand::Address(base, start), ty) =
        (instruction.operands.get(operand).filter(|_| is_of_params)?, instruction.types().last()?)
    else {
        return None;
    };
    let (&Operand::Variable(variable), Type::Signed(_) | Type::Unsigned(_)) = (&**base, ty) else {
        return None;
    };
    Some((variable, start.checked_add(i64::from(ty.bytes()) * lane as i64)?.try_into().ok()?, ty.bytes()))
}
