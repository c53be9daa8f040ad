//! One kernel argument, with the stream ordering that its buffer needs.

#![allow(missing_docs)]

use cudarc::driver::sys::CUdeviceptr;
use cudarc::driver::{CudaStream, DevicePtr, DevicePtrMut, DeviceRepr, SyncOnDrop};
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
    Pointer(CUdeviceptr, ManuallyDrop<Option<SyncOnDrop<'a>>>),
}

impl<'a> Arg<'a> {
    pub(crate) const NULL: Arg<'a> = Arg::Pointer(0, ManuallyDrop::new(None));

    #[inline(always)]
    fn ordered((pointer, guard): (CUdeviceptr, SyncOnDrop<'a>)) -> Arg<'a> {
        Arg::Pointer(pointer, ManuallyDrop::new(Some(guard)))
    }

    /// Where the driver reads the argument's bytes. A pointer is copied to `slot`: while the driver sees no
    /// address inside an `Arg`, the optimiser knows each one's kind.
    #[inline(always)]
    pub(crate) fn address(&self, slot: &mut CUdeviceptr) -> *mut c_void {
        match *self {
            Arg::Value(address) => address.cast_mut(),
            Arg::Pointer(pointer, _) => {
                *slot = pointer;
                std::ptr::from_mut(slot).cast()
            }
        }
    }

    /// Whether `record` would do nothing in a context that does not order its streams.
    #[inline(always)]
    pub(crate) fn only_records(&self) -> bool {
        !matches!(self, Arg::Pointer(_, guard) if matches!(**guard, Some(SyncOnDrop::Sync(_))))
    }

    /// Records that the launch uses the buffer. After a launch that did not happen, this would overwrite the
    /// event that later uses must wait for, so an `Arg` that is merely dropped records nothing.
    #[inline(always)]
    pub(crate) fn record(&mut self) {
        if let Arg::Pointer(_, guard) = self {
            drop(guard.take());
        }
    }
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
        self.0.map_or(Arg::NULL, |buffer| Arg::ordered(buffer.device_ptr(stream)))
    }
}

impl<T, B: DevicePtrMut<T> + ?Sized> Source for Write<'_, T, B> {
    #[inline(always)]
    fn order<'a>(&'a mut self, stream: &'a CudaStream) -> Arg<'a> {
        self.0.as_mut().map_or(Arg::NULL, |buffer| Arg::ordered(buffer.device_ptr_mut(stream)))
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
