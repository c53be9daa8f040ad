//! Runs one thread at a time.
//!
//! At a branch on an unknown value the thread splits into two paths. The path that is behind always runs first, so they
//! meet again. Then only the values and the accesses that both have are kept.

use super::launch::{Given, Held};
use super::mark::{Mark, mark};
use super::program::*;
use super::record::{Record, Touch, UNKNOWN_BRANCH};
use super::skip::Skipper;
use super::value::{Region, Value};

/// The marks of one thread that are kept.
const MAX_MARKS: usize = 256;
/// A path that is split from others remembers this many accesses.
const MAX_PENDING: usize = 256;
/// A probe runs this many turns of a loop before it skips any, so that it sees the stores next to its first.
const PROBED_TURNS: u64 = 4;

/// The writes of a thread that is run without counting towards the launch.
#[derive(Default)]
pub struct Probe {
    pub sure: Vec<Touch>,
    /// Those of any path. An error is a write to an unknown place in that region.
    pub possible: Vec<Result<Touch, Region>>,
}

#[derive(Clone, Default)]
struct Path {
    values: Vec<Value>,
    /// What it has touched since the thread was split.
    pending: Vec<Touch>,
}

/// A path that waits for the others to catch up.
struct Waiting {
    place: u32,
    /// The value of `Machine::steps` when a path last arrived here.
    since: u64,
    path: Path,
}

#[derive(Clone, Copy, Default)]
struct Turning {
    /// The value of `Machine::steps` when the loop was entered.
    since: u64,
    /// The turns to run before trying to skip.
    wait: u64,
    /// Whether this turn stands for all the rest, with everything that the loop writes unknown.
    is_last: bool,
}

/// Why a path is followed no further for now.
enum Outcome {
    Ended,
    At(u32),
    /// It is at a branch on an unknown value, with these two places to go.
    Either([u32; 2]),
    Dropped,
}

pub struct Machine<'a> {
    pub program: &'a Program,
    pub record: Record,
    /// Those of all threads so far.
    pub marks: Vec<Mark>,
    /// The operations that all threads have run.
    pub steps: u64,
    /// Whether some thread has run out of steps.
    pub is_cut_short: bool,
    /// What every thread starts with.
    start: Vec<Value>,
    ids: Ids,
    /// What `steps` and the number of marks may grow to in this thread.
    max_steps: u64,
    max_marks: usize,
    probe: Option<Probe>,
    path: Path,
    /// The one that is furthest behind is last.
    waiting: Vec<Waiting>,
    /// Paths whose memory can be used again.
    spare: Vec<Path>,
    loops: Vec<Turning>,
    skipper: Skipper,
}

impl<'a> Machine<'a> {
    /// Without a launch, its sizes, its arguments and `blockIdx` are unknown.
    pub fn new(program: &'a Program, given: Option<&Given>) -> Machine<'a> {
        let mut start = program.values.clone();
        if let Some(given) = given {
            start[6..12].copy_from_slice(&given.sizes.map(|size| Value::number(size.into())));
            start[SHARED_BYTES as usize] = Value::number(given.shared_bytes.into());
            for (input, &held) in program.inputs.iter().zip(&given.inputs) {
                start[input.slot as usize] = match held {
                    Held::Unknown => Value::UNKNOWN,
                    Held::Number(bits) => Value::number(bits),
                    Held::Pointer { low_bits, .. } => Value::pointer(input.region, low_bits, 0),
                };
            }
        }
        program.prologue.iter().for_each(|op| _ = op.run(&mut start));
        Machine {
            program,
            record: Record::new(program, given),
            marks: Vec::with_capacity(128),
            steps: 0,
            is_cut_short: false,
            start,
            ids: [0; 6],
            max_steps: 0,
            max_marks: 0,
            probe: None,
            path: Path::default(),
            waiting: Vec::new(),
            spare: Vec::new(),
            loops: vec![Turning::default(); program.loops.len()],
            skipper: Skipper::default(),
        }
    }

    /// Runs a thread only to see what it writes. `None` if it cannot be followed to its end.
    pub fn probe(&mut self, ids: Ids, max_steps: u64) -> Option<Probe> {
        let stop = self.record.stop.take();
        self.probe = Some(Probe::default());
        let is_whole = self.run(ids, max_steps) && self.record.stop.is_none();
        self.record.stop = stop;
        self.probe.take().filter(|_| is_whole)
    }

    /// Whether the thread has ended within its steps.
    pub fn run(&mut self, ids: Ids, max_steps: u64) -> bool {
        self.begin(ids);
        (self.max_steps, self.max_marks) = (self.steps + max_steps, self.marks.len() + MAX_MARKS);
        let mut next = Some(0);
        while let Some(place) = next.filter(|_| self.steps <= self.max_steps) {
            let meet = self.waiting.last().map_or(u32::MAX, |it| it.place);
            if place == meet {
                self.merge();
            } else if place > meet {
                next = self.switch(Some(place));
            } else {
                let mut values = std::mem::take(&mut self.path.values);
                let outcome = self.follow(&mut values, place, meet);
                self.path.values = values;
                next = match outcome {
                    Outcome::Ended => return true,
                    Outcome::At(place) => Some(place),
                    Outcome::Either(places) => Some(self.split(places)),
                    Outcome::Dropped => self.switch(None),
                };
            }
        }
        self.is_cut_short |= self.probe.is_none();
        false
    }

    /// Follows one path while it is behind `meet` and has steps left. Most of the time of a dry run is spent here.
    #[inline(never)]
    fn follow(&mut self, values: &mut [Value], mut place: u32, meet: u32) -> Outcome {
        let program = self.program;
        let ops = &program.ops[..program.ops.len().min(meet as usize)];
        while let Some(op) = ops.get(place as usize) {
            self.steps += 1;
            place += 1;
            match *op {
                Op::Compute(ref op) => {
                    let result = op.result(values);
                    if op.role != Role::None && self.marks.len() < self.max_marks {
                        mark(&mut self.marks, place, op, values, result);
                    }
                    values[op.to as usize] = result;
                }
                Op::Visit { site: index, address, bytes } => {
                    let (site, address) = (&program.sites[index as usize], values[address as usize]);
                    if self.probe.is_none() && self.record.areas[address.region()].covers(site, address) {
                        continue;
                    } else if site.kind == SiteKind::Trap && !self.waiting.is_empty() {
                        // If this path is the real one, the launch fails anyway. So only the other paths are judged.
                        return Outcome::Dropped;
                    }
                    self.visit(index, address, values[bytes as usize]);
                }
                Op::Branch { test, to } => match values[test as usize].truth() {
                    Some(false) => place = to[0],
                    Some(true) => {
                        // This keeps the arms apart, so that the processor can predict the way and run ahead.
                        std::hint::black_box(());
                        place = to[1];
                    }
                    None => return Outcome::Either(to),
                },
                Op::Enter(index) => {
                    let wait = if self.probe.is_some() { PROBED_TURNS } else { 0 };
                    self.loops[index as usize] = Turning { since: self.steps, wait, is_last: false };
                }
                // The paths that have left the loop stand for this one too.
                Op::Repeat(index) if self.loops[index as usize].is_last => return Outcome::Dropped,
                Op::Repeat(_) if self.steps > self.max_steps => break,
                Op::Repeat(index) => place = self.repeat(values, index, place),
                Op::End => return Outcome::Ended,
            }
        }
        Outcome::At(place)
    }

    fn begin(&mut self, ids: Ids) {
        self.ids = ids;
        self.spare.extend(self.waiting.drain(..).map(|waiting| waiting.path));
        self.path.pending.clear();
        self.path.values.clone_from(&self.start);
        let (values, [x, y, z, ..]) = (&mut self.path.values, ids.map(u64::from));
        let (width, height) = (values[6], values[7]);
        let known = if width.is_known() { 6 } else { 3 };
        values.iter_mut().zip(ids).take(known).for_each(|(value, id)| *value = Value::number(id.into()));
        if width.is_known() || y | z == 0 {
            let rank = z.wrapping_mul(height.bits).wrapping_add(y).wrapping_mul(width.bits).wrapping_add(x);
            values[LANE as usize] = Value::number(rank % 32);
        }
    }

    #[inline(never)]
    fn visit(&mut self, site: u32, address: Value, bytes: Value) {
        let touch = self.record.locate(self.program, site, address, bytes);
        if let Some(probe) =
            self.probe.as_mut().filter(|_| self.program.sites[site as usize].kind == SiteKind::Write)
        {
            probe.possible.push(touch);
        }
        if let Ok(Touch { region, end, is_bounded: true, .. }) = touch {
            self.record.areas[region].possible_end = end.max(self.record.areas[region].possible_end);
        }
        match touch {
            Ok(touch) if self.waiting.is_empty() => self.commit(touch),
            Ok(touch) if self.path.pending.len() < MAX_PENDING => self.path.pending.push(touch),
            Ok(touch) => self.record.areas[touch.region].doubts |= UNKNOWN_BRANCH,
            Err(_) => {}
        }
    }

    #[inline(always)]
    fn commit(&mut self, touch: Touch) {
        match &mut self.probe {
            None => self.record.add(self.program, touch, &self.ids),
            Some(probe) if self.program.sites[touch.site as usize].kind == SiteKind::Write => {
                probe.sure.push(touch)
            }
            Some(_) => {}
        }
    }

    /// Leaves a copy of the path at the later place, and returns the earlier.
    fn split(&mut self, [a, b]: [u32; 2]) -> u32 {
        let mut copy = self.spare.pop().unwrap_or_default();
        copy.values.clone_from(&self.path.values);
        copy.pending.clone_from(&self.path.pending);
        self.park(a.max(b), copy);
        a.min(b)
    }

    /// Parks the path at `next`, or drops it, and takes up the one that is furthest behind.
    fn switch(&mut self, next: Option<u32>) -> Option<u32> {
        let behind = self.waiting.pop()?;
        let path = std::mem::replace(&mut self.path, behind.path);
        match next {
            Some(next) => self.park(next, path),
            None => self.spare.push(path),
        }
        self.commit_if_alone();
        Some(behind.place)
    }

    fn park(&mut self, place: u32, path: Path) {
        let (at, since) = (self.waiting.partition_point(|it| it.place > place), self.steps + 1);
        self.steps += path.values.len() as u64 / 8;
        match self.waiting.get_mut(at).filter(|it| it.place == place) {
            Some(there) => {
                self.steps += there.path.join(&path, self.program, &mut self.record);
                there.since = since;
                self.spare.push(path);
            }
            None => self.waiting.insert(at, Waiting { place, since, path }),
        }
    }

    /// Joins the path that waits here.
    fn merge(&mut self) {
        if let Some(Waiting { path, .. }) = self.waiting.pop() {
            self.steps += self.path.join(&path, self.program, &mut self.record);
            self.spare.push(path);
        }
        self.commit_if_alone();
    }

    fn commit_if_alone(&mut self) {
        if self.waiting.is_empty() {
            (0..self.path.pending.len()).for_each(|at| self.commit(self.path.pending[at]));
            self.path.pending.clear();
        }
    }

    /// Returns the start of the next turn.
    #[inline(never)]
    fn repeat(&mut self, values: &mut [Value], index: u32, place: u32) -> u32 {
        let (this, turning) = (&self.program.loops[index as usize], &mut self.loops[index as usize]);
        if self.waiting.iter().any(|it| it.since > turning.since) {
            // Some path has left, so the number of turns is unknown.
            turning.is_last = true;
            self.steps += this.written.len() as u64;
            this.written.iter().for_each(|&slot| values[slot as usize] = Value::UNKNOWN);
        } else if let (Some(skip), 0) = (&this.skip, turning.wait) {
            self.steps += (3 * skip.control.len() + skip.forgotten.len() / 8) as u64;
            let (turns, is_skipped) = self.skipper.skip(skip, values);
            turning.wait = if is_skipped { 0 } else { turns };
            // Threads that take more turns than their neighbours reach further.
            let (role, value) = (Role::Wrap { operand: 0 }, turns as i64);
            self.marks.extend((self.marks.len() < self.max_marks).then_some(Mark {
                place,
                role,
                value,
                floor: value,
            }));
        } else {
            turning.wait = turning.wait.saturating_sub(1);
        }
        this.start + 1
    }
}

impl Path {
    /// Keeps what both paths have, and returns the steps that this is worth.
    fn join(&mut self, other: &Path, program: &Program, record: &mut Record) -> u64 {
        self.values.iter_mut().zip(&other.values).for_each(|(own, &others)| *own = own.or(others));
        let cost = self.values.len() / 4 + self.pending.len() * other.pending.len() / 4;
        let shared =
            |touch: &Touch, among: &[Touch]| among.iter().find_map(|&it| touch.and(it, &program.sites));
        for touch in other.pending.iter().filter(|touch| shared(touch, &self.pending).is_none()) {
            record.areas[touch.region].doubts |= UNKNOWN_BRANCH * u8::from(touch.is_bounded);
        }
        self.pending.retain_mut(|touch| {
            let both = shared(touch, &other.pending).map(|both| *touch = both);
            record.areas[touch.region].doubts |=
                UNKNOWN_BRANCH * u8::from(both.is_none() && touch.is_bounded);
            both.is_some()
        });
        cost as u64
    }
}
