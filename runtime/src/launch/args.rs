//! One kernel argument, with the stream ordering that its buffer needs.

#![allow(missing_docs)]

use crate::Error;
use cudarc::driver::sys::{self, CUdeviceptr, CUpointer_attribute};
use cudarc::driver::{
    CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, DeviceRepr, DriverError,
    SyncOnDrop, UnifiedSlice, UnifiedView, UnifiedViewMut,
};
use std::any::type_name;
use std::ffi::c_void;
use std::mem::ManuallyDrop;

const NULL: &CUdeviceptr = &0;

/// What the caller has passed. Arguments of every kind have this one type, and it has no lifetime, since a launcher
/// then compiles faster. Only the `unsafe` launches read it, while the launcher still holds each argument.
#[derive(Debug)]
pub struct Source {
    /// The value, or the buffer.
    data: *mut (),
    /// `None` for a value.
    order: Option<Order>,
    /// The bytes that a pointer must be a multiple of.
    align: u32,
}

/// Makes the stream wait for a buffer, and gives its pointer. The buffer must outlive the result.
type Order = unsafe fn(*mut (), &CudaStream) -> Arg<'_>;

impl Source {
    #[inline(always)]
    fn new<T>(data: *const T, order: Option<Order>) -> Self {
        Source { data: data.cast_mut().cast(), order, align: 1 }
    }

    #[inline(always)]
    pub fn aligned(self, align: u32) -> Self {
        Source { align, ..self }
    }

    /// Called only once the launch has passed its other checks, since it makes the stream wait. `index` is the
    /// parameter's, for the error.
    ///
    /// # Safety
    /// The argument must still be borrowed, for as long as the result is used.
    #[inline(always)]
    pub(crate) unsafe fn order(self, stream: &CudaStream, index: usize) -> Result<Arg<'_>, Error> {
        let Some(order) = self.order else { return Ok(Arg::Value(self.data.cast())) };
        // SAFETY: `order` was made for the type of `data`, and the rest is the caller's promise.
        match unsafe { order(self.data, stream) } {
            Arg::Pointer(address, ..) if address % u64::from(self.align) != 0 => {
                Err(Error::Misaligned { index, address, align: self.align })
            }
            arg => Ok(arg),
        }
    }
}

#[derive(Debug)]
pub(crate) enum Arg<'a> {
    Value(*const c_void),
    /// The stream has waited for the buffer.
    Pointer(CUdeviceptr, ManuallyDrop<Option<SyncOnDrop<'a>>>, Memory),
}

/// Where a buffer lives, as far as its type tells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Memory {
    Device,
    Unified,
    /// The type is `dyn`, or not cudarc's.
    Unknown,
}

impl Memory {
    /// Stable Rust cannot compare a type that has lifetimes in any other way. The optimiser works this out.
    #[inline(always)]
    fn of<T, B>() -> Memory {
        let is_one_of = |names: [&str; 3]| names.contains(&type_name::<B>());
        if is_one_of([type_name::<CudaSlice<T>>(), type_name::<CudaView<T>>(), type_name::<CudaViewMut<T>>()])
        {
            Memory::Device
        } else if is_one_of([
            type_name::<UnifiedSlice<T>>(),
            type_name::<UnifiedView<T>>(),
            type_name::<UnifiedViewMut<T>>(),
        ]) {
            Memory::Unified
        } else {
            Memory::Unknown
        }
    }
}

impl<'a> Arg<'a> {
    pub(crate) const NULL: Arg<'a> = Arg::Pointer(0, ManuallyDrop::new(None), Memory::Device);

    #[inline(always)]
    fn ordered((pointer, guard): (CUdeviceptr, SyncOnDrop<'a>), memory: Memory) -> Arg<'a> {
        Arg::Pointer(pointer, ManuallyDrop::new(Some(guard)), memory)
    }

    /// An `Order` is a plain function pointer, which cannot name the lifetime of its buffer.
    ///
    /// # Safety
    /// The buffer and the stream must outlive the result.
    #[inline(always)]
    unsafe fn unbounded<'b>(self) -> Arg<'b> {
        // SAFETY: only the lifetime changes.
        unsafe { std::mem::transmute(self) }
    }

    /// Where the driver reads the argument's bytes. A pointer is copied to `slot`: while the driver sees no
    /// address inside an `Arg`, the optimiser knows each one's kind.
    #[inline(always)]
    pub(crate) fn address(&self, slot: &mut CUdeviceptr) -> *mut c_void {
        match *self {
            Arg::Value(address) => address.cast_mut(),
            Arg::Pointer(pointer, ..) => {
                *slot = pointer;
                std::ptr::from_mut(slot).cast()
            }
        }
    }

    /// Takes the place of `record` in a context that does not order its streams. The host waits for the event of
    /// unified memory before it reads, so cudarc's builder records that event in any context. Where the buffer's
    /// type does not tell its kind, the driver is asked.
    #[inline(always)]
    pub(crate) fn record_for_the_host(&mut self) -> Result<(), DriverError> {
        let Arg::Pointer(pointer, guard, memory) = self else { return Ok(()) };
        match (&**guard, *memory) {
            (Some(SyncOnDrop::Sync(_)), _) => self.record(),
            (_, Memory::Device) => {}
            (Some(SyncOnDrop::Record(Some((event, stream)))), memory)
                if memory == Memory::Unified || is_unified(*pointer)? =>
            {
                event.record(stream)?
            }
            _ => {}
        }
        Ok(())
    }

    /// Records that the launch uses the buffer. After a launch that did not happen, this would overwrite the
    /// event that later uses must wait for, so an `Arg` that is merely dropped records nothing.
    #[inline(always)]
    pub(crate) fn record(&mut self) {
        if let Arg::Pointer(_, guard, _) = self {
            drop(guard.take());
        }
    }
}

fn is_unified(pointer: CUdeviceptr) -> Result<bool, DriverError> {
    let (mut attribute, mut answer) = (CUpointer_attribute::CU_POINTER_ATTRIBUTE_IS_MANAGED, 0_u32);
    let mut place = std::ptr::from_mut(&mut answer).cast();
    // SAFETY: there is one attribute, and `place` has room for its value. This call takes any address.
    unsafe { sys::cuPointerGetAttributes(1, &mut attribute, &mut place, pointer) }.result()?;
    Ok(answer != 0)
}

#[inline(always)]
pub fn value<T: DeviceRepr>(value: &T) -> Source {
    Source::new(value, None)
}

/// cudarc's `CUtensorMap` is no `DeviceRepr`, and this crate cannot name it: cudarc has it only from CUDA 12.
#[inline(always)]
pub fn tensor_map<T>(map: &T) -> Source {
    Source::new(map, None)
}

/// `T` only keeps the user's import of it in use.
#[inline(always)]
pub fn pointer<T: ?Sized>(pointer: &CUdeviceptr) -> Source {
    #[inline(always)]
    unsafe fn order(data: *mut (), _: &CudaStream) -> Arg<'_> {
        // SAFETY: `data` is the reference below.
        Arg::Pointer(unsafe { *data.cast() }, ManuallyDrop::new(None), Memory::Device)
    }
    Source::new(pointer, Some(order))
}

#[inline(always)]
pub fn read<T, B: DevicePtr<T>>(buffer: &B) -> Source {
    #[inline(always)]
    unsafe fn order<T, B: DevicePtr<T>>(data: *mut (), stream: &CudaStream) -> Arg<'_> {
        // SAFETY: `data` is the reference below, and the caller keeps the result within its lifetime.
        unsafe { Arg::ordered((*data.cast::<B>()).device_ptr(stream), Memory::of::<T, B>()).unbounded() }
    }
    Source::new(buffer, Some(order::<T, B>))
}

#[inline(always)]
pub fn write<T, B: DevicePtrMut<T>>(buffer: &mut B) -> Source {
    #[inline(always)]
    unsafe fn order<T, B: DevicePtrMut<T>>(data: *mut (), stream: &CudaStream) -> Arg<'_> {
        // SAFETY: as in `read`.
        unsafe { Arg::ordered((*data.cast::<B>()).device_ptr_mut(stream), Memory::of::<T, B>()).unbounded() }
    }
    Source::new(std::ptr::from_mut(buffer), Some(order::<T, B>))
}

#[inline(always)]
pub fn read_or_null<T>(buffer: &Option<&dyn DevicePtr<T>>) -> Source {
    #[inline(always)]
    unsafe fn order<T>(data: *mut (), stream: &CudaStream) -> Arg<'_> {
        // SAFETY: as in `read`.
        unsafe {
            Arg::ordered((*data.cast::<&dyn DevicePtr<T>>()).device_ptr(stream), Memory::Unknown).unbounded()
        }
    }
    buffer.as_ref().map_or(pointer::<T>(NULL), |buffer| Source::new(buffer, Some(order::<T>)))
}

#[inline(always)]
pub fn write_or_null<T>(buffer: &mut Option<&mut dyn DevicePtrMut<T>>) -> Source {
    #[inline(always)]
    unsafe fn order<T>(data: *mut (), stream: &CudaStream) -> Arg<'_> {
        // SAFETY: as in `read`.
        unsafe {
            Arg::ordered((*data.cast::<&mut dyn DevicePtrMut<T>>()).device_ptr_mut(stream), Memory::Unknown)
                .unbounded()
        }
    }
    buffer
        .as_mut()
        .map_or(pointer::<T>(NULL), |buffer| Source::new(std::ptr::from_mut(buffer), Some(order::<T>)))
}
