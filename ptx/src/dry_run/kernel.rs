//! A kernel that is ready for dry runs, and the verdict on a launch of it.

use super::build::build;
use super::fault::{Access, Fault, FaultKind, Memory};
use super::launch::{Given, Held, Launch};
use super::left_out::left_out;
use super::limits::{SharedLimits, shared_limits};
use super::machine::Machine;
use super::program::{Ids, Program, SiteKind};
use super::record::{DOUBTS, Witness};
use super::report::{Doubt, Reach, Report};
use super::search::search;
use super::value::Region;
use crate::syntax::{Error, Module};
use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::sync::{Mutex, PoisonError};

/// A kernel remembers this many launches that have passed, and then starts again.
const MAX_CACHED: usize = 1024;
/// When every thread is run, each may run this many operations.
const ALL_THREADS_STEPS: u64 = 10_000_000;

/// A kernel that is ready for dry runs. It can be shared between threads. The [module's example](super) shows its use.
pub struct Kernel {
    name: String,
    program: Program,
    files: HashMap<u32, String>,
    /// The launches that have passed, and room to read the next one into.
    cache: Mutex<(BTreeSet<Given>, Given)>,
}

impl Kernel {
    /// Parses one kernel of a module, with the functions that it calls.
    ///
    /// # Errors
    /// If the module has no such kernel, or its code cannot be read or is too large.
    pub fn new(module: &Module, name: &str) -> Result<Kernel, Error> {
        let function = module.function(name).filter(|function| function.is_kernel);
        let function = function.ok_or_else(|| Error(format!("it has no kernel `{name}`")))?;
        if function.directive(".blocksareclusters").is_some() {
            return Err(Error("its grid counts clusters, which is not modelled".into()));
        }
        let program = build(module, function)?;
        let numbers = BTreeSet::from_iter(program.sites.iter().filter_map(|site| Some(site.line?.0)));
        let files =
            numbers.into_iter().filter_map(|number| Some((number, module.file(number)?.into()))).collect();
        Ok(Kernel { name: name.into(), program, files, cache: Mutex::default() })
    }

    /// Runs a few threads of the launch, unless the same launch has passed before.
    ///
    /// # Errors
    /// If one of them goes wrong whatever the buffers hold.
    #[allow(clippy::result_large_err, reason = "it is returned once, and is simpler to match than a box")]
    pub fn check(&self, launch: &Launch<'_>) -> Result<(), Fault> {
        let cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let given = {
            let (passed, given) = &mut *cache();
            given.read(&self.program, launch);
            if passed.contains(given) {
                return Ok(());
            }
            given.clone()
        };
        self.run(&given, search).2.map_or(Ok(()), Err)?;
        let (passed, _) = &mut *cache();
        if passed.len() == MAX_CACHED {
            passed.clear();
        }
        passed.insert(given);
        Ok(())
    }

    /// Runs the threads that [`check`](Self::check) runs, and says what they have shown.
    pub fn report(&self, launch: &Launch<'_>) -> Report {
        self.report_with(launch, search)
    }

    /// Runs every thread. `progress` is told how many blocks are done.
    pub fn report_all_threads(&self, launch: &Launch<'_>, mut progress: impl FnMut(u64)) -> Report {
        let points = |[x, y, z]: [u32; 3]| {
            (0..z).flat_map(move |z| (0..y).flat_map(move |y| (0..x).map(move |x| [x, y, z])))
        };
        self.report_with(launch, |machine, _| {
            let mut threads = 0;
            for (done, [bx, by, bz]) in (1..).zip(points(launch.grid)) {
                for [x, y, z] in points(launch.block) {
                    machine.marks.clear();
                    machine.run([x, y, z, bx, by, bz], ALL_THREADS_STEPS);
                    threads += 1;
                }
                progress(done);
            }
            threads
        })
    }

    /// Runs the threads of each axis with the arguments, `blockIdx`, `blockDim` and `gridDim` unknown.
    pub fn shared_limits(&self) -> SharedLimits {
        shared_limits(&self.program)
    }

    /// `choose` runs the threads, and says how many they were.
    fn run(
        &self,
        given: &Given,
        choose: impl FnOnce(&mut Machine<'_>, Ids) -> u64,
    ) -> (Machine<'_>, u64, Option<Fault>) {
        let (mut machine, sizes) = (Machine::new(&self.program, Some(given)), given.sizes);
        if sizes.contains(&0) {
            return (machine, 0, None);
        }
        let threads = choose(&mut machine, sizes);
        let outside = |region: Region| {
            let area = &machine.record.areas[region];
            let is_shared = matches!(self.program.memories[region].0, Memory::Shared { .. });
            let kind = if is_shared { FaultKind::SharedOutOfBounds } else { FaultKind::OutOfBounds };
            Some((kind, area.outside()?))
        };
        let arguments = self.program.inputs.iter().map(|input| input.region);
        let mut found =
            arguments.chain(0..self.program.memories.len()).find_map(outside).or(machine.record.first_fault);
        if found.is_none() && !given.is_partial {
            found = left_out(&mut machine, sizes).map(|witness| (FaultKind::WorkLeftOut, witness));
        }
        let fault = found.map(|(kind, witness)| self.fault(&machine, sizes, kind, witness));
        (machine, threads, fault)
    }

    fn fault(&self, machine: &Machine<'_>, sizes: Ids, kind: FaultKind, (touch, ids): Witness) -> Fault {
        let (site, [x, y, z, block @ ..]) = (&self.program.sites[touch.site as usize], ids);
        let access = (kind != FaultKind::Assertion).then(|| Access {
            memory: self.memory(machine, touch.region),
            bytes: touch.start..touch.end,
            is_write: site.kind == SiteKind::Write,
        });
        let source = site.line.and_then(|(file, line)| Some((self.files.get(&file)?.clone(), line)));
        Fault { kernel: self.name.clone(), kind, thread: [x, y, z], block, access, source, sizes }
    }

    /// A region, with its length in this launch.
    fn memory(&self, machine: &Machine<'_>, region: Region) -> Memory {
        let (mut memory, len) = (self.program.memories[region].0.clone(), machine.record.areas[region].bytes);
        match &mut memory {
            Memory::Argument { bytes, .. } => *bytes = len,
            Memory::Shared { bytes, .. } => *bytes = len.unwrap_or_default(),
            Memory::Unknown => {}
        }
        memory
    }

    fn report_with(&self, launch: &Launch<'_>, choose: impl FnOnce(&mut Machine<'_>, Ids) -> u64) -> Report {
        let mut given = Given::default();
        given.read(&self.program, launch);
        let (machine, threads, fault) = self.run(&given, choose);
        let record = &machine.record;
        let reach = |region: Region| {
            let (area, memory) = (&record.areas[region], self.memory(&machine, region));
            let bytes =
                area.lowest.zip(area.highest).map(|((lowest, _), (highest, _))| lowest.start..highest.end);
            let doubts =
                (0..).zip(DOUBTS).filter(|(bit, _)| area.doubts >> bit & 1 != 0).map(|(_, doubt)| doubt);
            let doubts = Vec::from_iter(doubts.chain(memory.bytes().is_none().then_some(Doubt::RawAddress)));
            let is_used =
                bytes.is_some() || area.doubts != 0 || matches!(area.held, Some(Held::Pointer { .. }));
            is_used.then_some(Reach { memory, bytes, doubts })
        };
        let arrays = (0..record.areas.len())
            .filter(|&at| matches!(self.program.memories[at].0, Memory::Shared { .. }));
        let reaches =
            self.program.inputs.iter().map(|input| input.region).chain(arrays).filter_map(reach).collect();
        let stop = record.stop.and_then(|site| match &self.program.sites[site as usize].kind {
            SiteKind::Stop(name) => Some(Doubt::Stopped(name.clone())),
            _ => None,
        });
        let doubts = [
            (record.areas[0].doubts != 0).then_some(Doubt::UnknownPointer),
            stop,
            machine.is_cut_short.then_some(Doubt::TooLong),
        ];
        Report { fault, threads, reaches, doubts: doubts.into_iter().flatten().collect() }
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Kernel").field("name", &self.name).finish_non_exhaustive()
    }
}
