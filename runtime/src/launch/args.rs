//! A kernel's arguments, with the stream ordering that their buffers need.

#![allow(missing_docs)]

use crate::Error;
use crate::model::error::EARLIER_CALL;
use cudarc::driver::sys::{self, CUdeviceptr, CUpointer_attribute};
use cudarc::driver::{CudaStream, DevicePtr, DevicePtrMut, DeviceRepr, DriverError, SyncOnDrop};
use std::any::type_name;
use std::ffi::c_void;
use std::mem::ManuallyDrop;

/// One argument. Arguments of every kind have this one type, and it has no lifetime, since a launcher then compiles
/// faster. Only the `unsafe` launches read it, while the launcher or the builder still borrows what it points to.
#[derive(Debug)]
pub struct Arg {
    /// The value, or the buffer.
    pub(super) data: *mut (),
    pub(super) kind: Kind,
    /// What the kernel gets, unless that is a value. A buffer has it once it has been ordered.
    pub(super) address: CUdeviceptr,
    /// The bytes that `address` must be a multiple of.
    align: u32,
    /// Records a use of the buffer when it is dropped. After a launch that did not happen, that would overwrite
    /// the event that later uses must wait for, so only `record` drops it.
    guard: ManuallyDrop<Option<SyncOnDrop<'static>>>,
    /// Gives `data` to cudarc's builder. Only a builder's arguments have this.
    pub(super) hand_over: Option<HandOver>,
}

/// Takes `data` and a `LaunchArgs`, whose lifetime this type cannot name.
pub(super) type HandOver = unsafe fn(*mut (), *mut ());

/// Makes the stream wait for a buffer, and gives its address. The buffer and the stream must outlive the result.
type Order = unsafe fn(*mut (), &CudaStream) -> (CUdeviceptr, SyncOnDrop<'static>);

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    Value {
        bytes: usize,
    },
    Address,
    /// `is_unified` is `None` for a type that is not cudarc's.
    Buffer {
        bytes: usize,
        order: Order,
        is_unified: Option<bool>,
        is_view: bool,
    },
}

impl Arg {
    #[inline]
    fn new(data: *const (), kind: Kind) -> Arg {
        let guard = ManuallyDrop::new(None);
        Arg { data: data.cast_mut(), kind, address: 0, align: 1, guard, hand_over: None }
    }

    #[inline]
    fn buffer<B>(buffer: *const B, bytes: usize, order: Order) -> Arg {
        // Stable Rust cannot compare a type that has lifetimes in any other way. The optimiser works this out.
        let path = type_name::<B>().strip_prefix("cudarc::driver::safe::");
        let is_unified = path.map(|path| path.starts_with("unified"));
        let is_view = path.is_some_and(|path| {
            path.starts_with("core::CudaView") || path.starts_with("unified_memory::UnifiedView")
        });
        Arg::new(buffer.cast(), Kind::Buffer { bytes, order, is_unified, is_view })
    }

    #[inline]
    pub fn aligned(self, align: u32) -> Arg {
        Arg { align, ..self }
    }

    /// The bytes of the kernel's parameter.
    pub(super) fn size(&self) -> usize {
        if let Kind::Value { bytes } = self.kind { bytes } else { size_of::<CUdeviceptr>() }
    }

    /// Where the driver reads those bytes, given a copy of `address`. While the driver sees no pointer into an
    /// `Arg`, the optimiser knows each one's kind.
    #[inline]
    pub(super) fn place(&self, address: &CUdeviceptr) -> *mut c_void {
        match self.kind {
            Kind::Value { .. } => self.data.cast(),
            _ => std::ptr::from_ref(address).cast_mut().cast(),
        }
    }

    /// The host waits for the event of unified memory before it reads, so cudarc's builder records that event even
    /// in a context that does not order its streams. If the buffer's type is not cudarc's, the driver is asked.
    #[inline(always)]
    fn record_for_the_host(&mut self) -> Result<(), DriverError> {
        match (&*self.guard, self.kind) {
            (Some(SyncOnDrop::Sync(_)), _) => drop(self.guard.take()),
            (Some(SyncOnDrop::Record(Some((event, stream)))), Kind::Buffer { is_unified, .. })
                if is_unified.map_or_else(|| is_managed(self.address), Ok)? =>
            {
                event.record(stream)?
            }
            _ => {}
        }
        Ok(())
    }
}

/// Makes the stream wait for each buffer, and makes its context current. Call it only once the config has passed.
///
/// # Safety
/// Each argument must be borrowed until `record` has returned, or the launch has failed.
#[inline(always)]
pub(super) unsafe fn order(args: &mut [Arg], stream: &CudaStream) -> Result<(), Error> {
    for (index, arg) in args.iter_mut().enumerate() {
        if let Kind::Buffer { order, .. } = arg.kind {
            // SAFETY: `order` was made for the type of `data`, and the rest is the caller's promise.
            let (address, guard) = unsafe { order(arg.data, stream) };
            (arg.address, arg.guard) = (address, ManuallyDrop::new(Some(guard)));
        }
        if arg.address & (u64::from(arg.align) - 1) != 0 {
            return Err(Error::Misaligned { index, address: arg.address, align: arg.align });
        }
    }
    // This returns any error that cudarc has stored in the context, such as that of a failed wait just now.
    stream.context().bind_to_thread().map_err(Error::driver(EARLIER_CALL))
}

/// Records that a launch on the stream uses each buffer.
#[inline(always)]
pub(super) fn record(args: &mut [Arg], stream: &CudaStream) -> Result<(), Error> {
    let failed = Error::driver("order the launch on its stream");
    if stream.context().is_managing_stream_synchronization() {
        args.iter_mut().for_each(|arg| drop(arg.guard.take()));
        // A guard stores its failure in the context.
        return stream.context().check_err().map_err(failed);
    }
    for arg in args {
        arg.record_for_the_host().map_err(failed)?;
    }
    Ok(())
}

fn is_managed(pointer: CUdeviceptr) -> Result<bool, DriverError> {
    let (mut attribute, mut answer) = (CUpointer_attribute::CU_POINTER_ATTRIBUTE_IS_MANAGED, 0_u32);
    let mut place = std::ptr::from_mut(&mut answer).cast();
    // SAFETY: there is one attribute, and `place` has room for its value. This call takes any address.
    unsafe { sys::cuPointerGetAttributes(1, &mut attribute, &mut place, pointer) }.result()?;
    Ok(answer != 0)
}

/// An `Order` is a plain function pointer, which cannot name the lifetime of its buffer.
///
/// # Safety
/// The buffer and the stream must outlive the result.
#[inline]
unsafe fn unbounded(ordered: (CUdeviceptr, SyncOnDrop<'_>)) -> (CUdeviceptr, SyncOnDrop<'static>) {
    // SAFETY: only the lifetime changes.
    unsafe { std::mem::transmute(ordered) }
}

#[inline]
pub fn value<T: DeviceRepr>(value: &T) -> Arg {
    tensor_map(value)
}

/// cudarc's `CUtensorMap` is no `DeviceRepr`, and this crate cannot name it: cudarc has it only from CUDA 12.
#[inline]
pub fn tensor_map<T>(map: &T) -> Arg {
    Arg::new(std::ptr::from_ref(map).cast(), Kind::Value { bytes: size_of::<T>() })
}

/// `T` only keeps the user's import of it in use.
#[inline]
pub fn pointer<T: ?Sized>(&address: &CUdeviceptr) -> Arg {
    Arg { address, ..Arg::new(std::ptr::null(), Kind::Address) }
}

#[inline]
pub fn read<T, B: DevicePtr<T>>(buffer: &B) -> Arg {
    // SAFETY: `data` is `buffer`, and the caller of `order` keeps the result within its lifetime.
    let order: Order = |data, stream| unsafe { unbounded((*data.cast::<B>()).device_ptr(stream)) };
    Arg::buffer(buffer, buffer.num_bytes(), order)
}

#[inline]
pub fn write<T, B: DevicePtrMut<T>>(buffer: &mut B) -> Arg {
    // SAFETY: as in `read`.
    let order: Order = |data, stream| unsafe { unbounded((*data.cast::<B>()).device_ptr_mut(stream)) };
    let bytes = buffer.num_bytes();
    Arg::buffer(std::ptr::from_mut(buffer), bytes, order)
}

#[inline]
pub fn read_or_null<T>(buffer: &Option<&dyn DevicePtr<T>>) -> Arg {
    let Some(buffer) = buffer else { return pointer::<T>(&0) };
    // SAFETY: as in `read`.
    let order: Order =
        |data, stream| unsafe { unbounded((*data.cast::<&dyn DevicePtr<T>>()).device_ptr(stream)) };
    Arg::buffer(buffer, buffer.num_bytes(), order)
}

#[inline]
pub fn write_or_null<T>(buffer: &mut Option<&mut dyn DevicePtrMut<T>>) -> Arg {
    let Some(buffer) = buffer else { return pointer::<T>(&0) };
    let order: Order =
        // SAFETY: as in `read`.
        |data, stream| unsafe { unbounded((*data.cast::<&mut dyn DevicePtrMut<T>>()).device_ptr_mut(stream)) };
    let bytes = buffer.num_bytes();
    Arg::buffer(std::ptr::from_mut(buffer), bytes, order)
}
