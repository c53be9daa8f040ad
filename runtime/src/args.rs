//! One kernel argument, with the stream ordering that its buffer needs.

#![allow(missing_docs)]

use cudarc::driver::sys::CUdeviceptr;
use cudarc::driver::{CudaStream, DevicePtr, DevicePtrMut, DeviceRepr, SyncOnDrop};
use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;

#[derive(Debug)]
pub struct Arg<'a>(Kind<'a>);

#[derive(Debug)]
enum Kind<'a> {
    Value(*const c_void, PhantomData<&'a ()>),
    /// The stream has waited for the buffer. Dropping the guard records that the launch uses it.
    Pointer(CUdeviceptr, ManuallyDrop<Option<SyncOnDrop<'a>>>),
}

impl Arg<'_> {
    /// Where the driver reads the argument's bytes. A pointer is copied to `slot`: while the driver sees no
    /// address inside an `Arg`, the optimiser knows each one's kind.
    #[inline(always)]
    pub(crate) fn address(&self, slot: &mut CUdeviceptr) -> *mut c_void {
        match self.0 {
            Kind::Value(address, _) => address.cast_mut(),
            Kind::Pointer(pointer, _) => {
                *slot = pointer;
                std::ptr::from_mut(slot).cast()
            }
        }
    }

    /// Records that the launch uses the buffer. After a launch that did not happen, this would overwrite the
    /// event that later uses must wait for, so an `Arg` that is merely dropped records nothing.
    #[inline(always)]
    pub(crate) fn record(&mut self) {
        if let Kind::Pointer(_, guard) = &mut self.0 {
            drop(guard.take());
        }
    }
}

#[inline(always)]
pub fn value<T: DeviceRepr>(value: &T) -> Arg<'_> {
    Arg(Kind::Value(std::ptr::from_ref(value).cast(), PhantomData))
}

/// `T` only keeps the user's import of it in use.
#[inline(always)]
pub fn pointer<T: ?Sized>(pointer: CUdeviceptr) -> Arg<'static> {
    Arg(Kind::Pointer(pointer, ManuallyDrop::new(None)))
}

#[inline(always)]
pub fn read<'a, T>(buffer: &'a (impl DevicePtr<T> + ?Sized), stream: &'a CudaStream) -> Arg<'a> {
    let (pointer, guard) = buffer.device_ptr(stream);
    Arg(Kind::Pointer(pointer, ManuallyDrop::new(Some(guard))))
}

#[inline(always)]
pub fn write<'a, T>(buffer: &'a mut (impl DevicePtrMut<T> + ?Sized), stream: &'a CudaStream) -> Arg<'a> {
    let (pointer, guard) = buffer.device_ptr_mut(stream);
    Arg(Kind::Pointer(pointer, ManuallyDrop::new(Some(guard))))
}

#[inline(always)]
pub fn read_or_null<'a, T>(buffer: Option<&'a (dyn DevicePtr<T> + '_)>, stream: &'a CudaStream) -> Arg<'a> {
    buffer.map_or(pointer::<T>(0), |buffer| read(buffer, stream))
}

#[inline(always)]
pub fn write_or_null<'a, T>(
    buffer: Option<&'a mut (dyn DevicePtrMut<T> + '_)>,
    stream: &'a CudaStream,
) -> Arg<'a> {
    buffer.map_or(pointer::<T>(0), |buffer| write(buffer, stream))
}
