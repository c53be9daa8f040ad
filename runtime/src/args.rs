//! One kernel argument, with the stream ordering that its buffer needs.

#![allow(missing_docs)]

use cudarc::driver::sys::{self, CUdeviceptr, CUpointer_attribute};
use cudarc::driver::{
    CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, DeviceRepr, DriverError,
    SyncOnDrop, UnifiedSlice, UnifiedView, UnifiedViewMut,
};
use std::any::type_name;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;

/// What the caller has passed. A launcher lists these as `dyn`, which compiles faster than a closure that
/// orders them; the optimiser sees through both.
pub trait Source {
    /// Called only once the launch has passed its checks, since it makes the stream wait.
    fn order<'a>(&'a mut self, stream: &'a CudaStream) -> Arg<'a>;
}

#[derive(Debug)]
pub enum Arg<'a> {
    Value(*const c_void),
    /// The stream has waited for the buffer.
    Pointer(CUdeviceptr, ManuallyDrop<Option<SyncOnDrop<'a>>>, Memory),
}

/// Where a buffer lives, as far as its type tells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Memory {
    Device,
    Unified,
    /// The type is `dyn`, or not cudarc's.
    Unknown,
}

impl Memory {
    /// Stable Rust cannot compare a type that has lifetimes in any other way. The optimiser works this out.
    #[inline(always)]
    fn of<T, B: ?Sized>() -> Memory {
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

    /// What is left of `record` in a context that does not order its streams. The host waits for the event of
    /// unified memory before it reads, so cudarc's builder records that one in any context.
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

#[derive(Debug)]
pub struct Value<'a>(*const c_void, PhantomData<&'a ()>);

#[derive(Debug)]
pub struct Read<'a, T, B: ?Sized>(Option<&'a B>, PhantomData<*const T>);

#[derive(Debug)]
pub struct Write<'a, T, B: ?Sized>(Option<&'a mut B>, PhantomData<*const T>);

impl Source for Value<'_> {
    #[inline(always)]
    fn order<'a>(&'a mut self, _: &'a CudaStream) -> Arg<'a> {
        Arg::Value(self.0)
    }
}

impl<T, B: DevicePtr<T> + ?Sized> Source for Read<'_, T, B> {
    #[inline(always)]
    fn order<'a>(&'a mut self, stream: &'a CudaStream) -> Arg<'a> {
        self.0.map_or(Arg::NULL, |buffer| Arg::ordered(buffer.device_ptr(stream), Memory::of::<T, B>()))
    }
}

impl<T, B: DevicePtrMut<T> + ?Sized> Source for Write<'_, T, B> {
    #[inline(always)]
    fn order<'a>(&'a mut self, stream: &'a CudaStream) -> Arg<'a> {
        self.0
            .as_mut()
            .map_or(Arg::NULL, |buffer| Arg::ordered(buffer.device_ptr_mut(stream), Memory::of::<T, B>()))
    }
}

#[inline(always)]
pub fn value<T: DeviceRepr>(value: &T) -> Value<'_> {
    Value(std::ptr::from_ref(value).cast(), PhantomData)
}

/// `T` only keeps the user's import of it in use.
#[inline(always)]
pub fn pointer<T: ?Sized>(pointer: &CUdeviceptr) -> Value<'_> {
    value(pointer)
}

#[inline(always)]
pub fn read<T, B: DevicePtr<T>>(buffer: &B) -> Read<'_, T, B> {
    Read(Some(buffer), PhantomData)
}

#[inline(always)]
pub fn read_or_null<T, B: DevicePtr<T> + ?Sized>(buffer: Option<&B>) -> Read<'_, T, B> {
    Read(buffer, PhantomData)
}

#[inline(always)]
pub fn write<T, B: DevicePtrMut<T>>(buffer: &mut B) -> Write<'_, T, B> {
    Write(Some(buffer), PhantomData)
}

#[inline(always)]
pub fn write_or_null<T, B: DevicePtrMut<T> + ?Sized>(buffer: Option<&mut B>) -> Write<'_, T, B> {
    Write(buffer, PhantomData)
}
