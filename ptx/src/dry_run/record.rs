//! What the threads of one launch have touched so far.

use super::fault::{FaultKind, Memory};
use super::launch::{Given, Held};
use super::program::{Ids, Program, Site, SiteKind};
use super::report::Doubt;
use super::value::{ELSEWHERE, MASKED, Region, SHARED, Value};
use crate::syntax::Space;

/// An address below this that is counted from 0 is a null pointer with an offset.
const NEAR_NULL: u64 = 1 << 32;
/// The doubts that `Area::doubts` has a bit for.
pub const DOUBTS: [Doubt; 4] =
    [Doubt::UnknownIndex, Doubt::UnknownBranch, Doubt::MaskedPointer, Doubt::UnknownSize];
const UNKNOWN_INDEX: u8 = 1;
pub const UNKNOWN_BRANCH: u8 = 2;
const MASKED_POINTER: u8 = 4;
const UNKNOWN_SIZE: u8 = 8;

/// A thread's visit to a site whose bytes are known, or to a trap.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub site: u32,
    pub region: Region,
    pub start: i64,
    pub end: i64,
    /// Whether it must stay inside its region.
    pub is_bounded: bool,
}

impl Touch {
    pub fn overlaps(&self, other: &Touch) -> bool {
        self.region == other.region && self.start < other.end && other.start < self.end
    }

    /// The one that lies inside the other, and so is touched by both.
    pub fn and(self, other: Touch, sites: &[Site]) -> Option<Touch> {
        // The smaller site is chosen, since it asks for less alignment.
        let size = |touch: &Touch| sites[touch.site as usize].size;
        let (inner, outer) = if size(&self) <= size(&other) { (self, other) } else { (other, self) };
        let sort = |touch: Touch| (touch.region, touch.is_bounded, &sites[touch.site as usize].kind);
        (outer.start <= inner.start && inner.end <= outer.end && sort(inner) == sort(outer)).then_some(inner)
    }
}

pub type Witness = (Touch, Ids);

/// What is known of one `Region`.
#[derive(Clone, Copy, Default)]
pub struct Area {
    /// The low bits of its address.
    pub low_bits: u64,
    /// Its argument, if it is one.
    pub held: Option<Held>,
    /// Its length, if that is known. A null pointer has 0.
    pub bytes: Option<u64>,
    pub lowest: Option<Witness>,
    pub highest: Option<Witness>,
    /// The start and the length of the span between those two, in a pointer's bits.
    touched: (u64, u64),
    /// The end of the furthest access that some path makes.
    pub possible_end: i64,
    pub doubts: u8,
}

impl Area {
    /// Whether a visit is aligned, and between bytes that threads have touched already.
    #[inline(always)]
    pub fn covers(&self, site: &Site, address: Value) -> bool {
        let bits = address.bits.wrapping_add(site.offset as u64);
        let is_aligned = bits & u64::from(site.size).wrapping_sub(1) == 0 && site.size != 0;
        let (start, len) = self.touched;
        address.is_known() && is_aligned && bits.wrapping_sub(start).saturating_add(site.size.into()) <= len
    }

    /// The furthest access outside it.
    pub fn outside(&self) -> Option<Witness> {
        let bytes = self.bytes?;
        let before = self.lowest.filter(|(touch, _)| touch.start < 0);
        before.or(self.highest.filter(|(touch, _)| touch.end as u64 > bytes))
    }
}

pub struct Record {
    pub areas: Vec<Area>,
    /// The first trap or misaligned access.
    pub first_fault: Option<(FaultKind, Witness)>,
    /// The site at which a thread was last given up.
    pub stop: Option<u32>,
    /// Whether a write that may be to shared memory has had a pointer of no known origin.
    pub has_lost_write: bool,
}

impl Record {
    pub fn new(program: &Program, given: Option<&Given>) -> Record {
        let area = |(memory, _): &(Memory, u32)| {
            let is_dynamic = matches!(memory, Memory::Shared { is_dynamic: true, .. });
            let bytes =
                if is_dynamic { given.map(|given| given.shared_bytes.into()) } else { memory.bytes() };
            Area { bytes, ..Area::default() }
        };
        let mut areas = Vec::from_iter(program.memories.iter().map(area));
        let inputs = program.inputs.iter().zip(given.map_or(&[][..], |given| &given.inputs));
        for (input, &held) in inputs.filter(|(input, _)| input.region != ELSEWHERE) {
            let (low_bits, bytes) = match held {
                Held::Pointer { low_bits, bytes } => (low_bits, bytes),
                _ => (0, (held == Held::Number(0)).then_some(0)),
            };
            let area = &mut areas[input.region];
            (area.low_bits, area.bytes, area.held) = (low_bits, bytes, Some(held));
        }
        Record { areas, first_fault: None, stop: None, has_lost_write: false }
    }

    /// Works out which bytes a visit touches. If that cannot be told, it notes why and returns the region as the error.
    #[inline(always)]
    pub fn locate(
        &mut self,
        program: &Program,
        index: u32,
        address: Value,
        bytes: Value,
    ) -> Result<Touch, Region> {
        let (site, mut region) = (&program.sites[index as usize], address.region());
        let is_shared = address.tag & SHARED != 0;
        let mut start =
            address.bits.wrapping_add(site.offset as u64).wrapping_sub(self.areas[region].low_bits) as i64;
        self.has_lost_write |=
            region == 0 && site.kind == SiteKind::Write && site.space != Some(Space::Global);
        match site.kind {
            SiteKind::Trap => {
                return Ok(Touch { site: index, region: ELSEWHERE, start: 0, end: 1, is_bounded: false });
            }
            SiteKind::Stop(_) => {
                self.stop = Some(index);
                return Err(0);
            }
            _ if region == ELSEWHERE
                || site.space.is_some_and(|space| (space == Space::Shared) != is_shared) =>
            {
                return Err(ELSEWHERE);
            }
            _ if !address.is_known() || !bytes.is_number() => {
                if !is_shared || site.kind == SiteKind::Write {
                    self.areas[region].doubts |=
                        if address.is_known() { UNKNOWN_SIZE } else { UNKNOWN_INDEX };
                }
                return Err(region);
            }
            _ if bytes.bits as u32 == 0 => return Err(ELSEWHERE),
            _ if is_shared => start = (start as i32).into(),
            _ if region == 0 && start.unsigned_abs() < NEAR_NULL => region = self.null_base(program, site),
            _ => {}
        }
        let is_masked = address.tag & MASKED != 0;
        self.areas[region].doubts |= if is_masked { MASKED_POINTER } else { 0 };
        let is_bounded = region != 0 && !is_masked && (!is_shared || site.kind == SiteKind::Write);
        Ok(Touch {
            site: index,
            region,
            start,
            end: start.saturating_add((bytes.bits as u32).min(site.size).into()),
            is_bounded,
        })
    }

    /// The argument that the site's address is counted from, if every one that it may be counted from is null.
    #[cold]
    fn null_base(&self, program: &Program, site: &Site) -> Region {
        let bases = || program.inputs.iter().filter(|input| site.bases & input.bit != 0);
        let is_null = bases().all(|input| self.areas[input.region].held == Some(Held::Number(0)));
        bases().next().filter(|_| is_null).map_or(0, |input| input.region)
    }

    /// Adds what a launched thread surely touches.
    #[inline(always)]
    pub fn add(&mut self, program: &Program, touch: Touch, ids: &Ids) {
        let (site, area) = (&program.sites[touch.site as usize], &mut self.areas[touch.region]);
        // An array may be better aligned than it is declared.
        let align = site.size.max(1).min(program.memories[touch.region].1);
        let is_misaligned = (touch.start as u32).wrapping_add(area.low_bits as u32) & (align - 1) != 0;
        if is_misaligned || site.kind == SiteKind::Trap {
            let kind = if is_misaligned { FaultKind::MisalignedAccess } else { FaultKind::Assertion };
            self.first_fault.get_or_insert((kind, (touch, *ids)));
        }
        if touch.is_bounded && area.lowest.as_ref().is_none_or(|(lowest, _)| touch.start < lowest.start) {
            area.lowest = Some((touch, *ids));
        }
        if touch.is_bounded && area.highest.as_ref().is_none_or(|(highest, _)| touch.end > highest.end) {
            area.highest = Some((touch, *ids));
        }
        if let (Some((lowest, _)), Some((highest, _))) = (&area.lowest, &area.highest) {
            area.touched =
                (area.low_bits.wrapping_add_signed(lowest.start), highest.end.abs_diff(lowest.start));
        }
    }
}
