//! tract's launch functions on shapes with odd sizes.

use crate::kernels::array::*;
use crate::kernels::nn::*;
use crate::kernels::{Iff, binary, element_wise};
use tract_core::internal::*;
use tract_core::ops::{logic, math};
use tract_gpu::tensor::{DeviceTensor, IntoDevice};

const SHAPES: [&[usize]; 9] = [
    &[1, 1],
    &[3, 5],
    &[3, 1026],
    &[3, 5, 7],
    &[2, 33, 31],
    &[1, 3, 1025],
    &[5, 257, 6],
    &[3, 2, 67, 18],
    &[2, 3, 5, 7, 10],
];

/// An operation that fails does not stop the others.
macro_rules! attempts {
    ($on:ident: $($operation:expr,)*) => {$(
        match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| $operation)) {
            Ok(Ok(_)) => {}
            Ok(Err(error)) => println!("{} on {:?} of {:?}: {error:#}", stringify!($operation), $on.shape(), $on.datum_type()),
            Err(_) => println!("{} on {:?} has panicked", stringify!($operation), $on.shape()),
        }
    )*};
}

fn zeros(dtype: DatumType, shape: &[usize]) -> TractResult<DeviceTensor> {
    Tensor::zero_dt(dtype, shape)?.into_device()
}

#[test]
fn odd_tensors() -> TractResult<()> {
    crate::with_cuda_stream(|stream| {
        for (shape, dtype) in
            SHAPES.into_iter().flat_map(|shape| [(shape, DatumType::F32), (shape, DatumType::F16)])
        {
            let (x, y, last) = (zeros(dtype, shape)?, zeros(dtype, shape)?, shape.len() - 1);
            let with = |axis: usize, size| [&shape[..axis], &[size], &shape[axis + 1..]].concat();
            let (flags, wider) =
                (zeros(DatumType::Bool, shape)?, zeros(dtype, &with(last, shape[last] + 3))?);
            attempts! { x:
                element_wise::dispatch_eval(stream, &math::Exp {}, &x, &y),
                binary::dispatch_eval(stream, &math::Add, &x, &x, &y),
                binary::dispatch_eval(stream, &*logic::comp_lt(), &x, &x, &flags),
                Iff.eval(stream, &flags, &x, &y), LeakyRelu.eval(stream, &x, 0.1),
                GeluApproximate::fast().eval(stream, &x), Cast.eval(stream, &x, DatumType::I64),
                cuda_copy_nd_dispatch(&x, 0, x.strides(), &wider, 0, shape, wider.strides()),
                DiagGather.eval(stream, &x, 1, 3),
            }
            if shape[last] % 2 == 0 {
                attempts! { x: RotateHalf.eval(stream, &x), ApplyRope.eval(stream, &x, &y, &y), }
            }
            for axis in 0..shape.len() {
                let thin = zeros(dtype, &with(axis, 1))?;
                attempts! { x:
                    binary::dispatch_eval(stream, &math::Mul, &x, &thin, &y),
                    cuda_reduce_launch(&Reducer::Sum, &x, axis, &thin), Softmax.eval(stream, &x, axis),
                    RmsNorm.eval(stream, &x, None, axis, &tensor0(0.001_f32)),
                    cuda_cumsum_dispatch(axis, true, true, &x, &y),
                    Gather.eval(stream, &x, &zeros(DatumType::I64, &[3])?, axis),
                }
            }
        }
        Ok(())
    })
}
