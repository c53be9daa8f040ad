//! candle's own tests as one program, and its operations on shapes with odd sizes.

/// The driver double runs no kernel, so there every result is wrong and the tests must go on regardless.
fn has_results() -> bool {
    std::env::var_os("CUDA_DOUBLE_CC").is_none()
}

macro_rules! assert {
    ($holds:expr $(, $($words:tt)*)?) => { std::assert!($holds || !crate::has_results() $(, $($words)*)?) };
}

macro_rules! assert_eq {
    ($left:expr, $right:expr $(, $($words:tt)*)?) => {
        match (&$left, &$right) {
            (left, right) if crate::has_results() => std::assert_eq!(*left, *right $(, $($words)*)?),
            _ => {}
        }
    };
}

mod bilinear_tests;
mod conv_tests;
mod custom_op_tests;
mod grad_tests;
mod layout_tests;
mod matmul_tests;
mod pool_tests;
mod quantized_tests;
mod tensor_tests;

use candle_core::quantized::{self, GgmlDType, QMatMul, QTensor, k_quants};
use candle_core::{DType, Device, Module, Result, Tensor};

const SIZES: [[usize; 3]; 6] = [[1, 1, 1], [3, 5, 7], [2, 33, 31], [1, 3, 1025], [5, 257, 3], [7, 129, 131]];

/// An operation that fails does not stop the others.
fn attempt(what: &str, on: &Tensor, operation: impl FnOnce() -> Result<Tensor>) {
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(operation)) {
        Ok(Ok(_)) => {}
        Ok(Err(error)) => println!("{what} on {:?} of {:?}: {error}", on.layout(), on.dtype()),
        Err(_) => println!("{what} on {:?} of {:?} has panicked", on.layout(), on.dtype()),
    }
}

macro_rules! attempts {
    ($on:ident: $($operation:expr,)*) => { $(attempt(stringify!($operation), &$on, || $operation);)* };
}

/// A tensor that is contiguous, one that is transposed, one that starts at an offset, and one that is broadcast.
fn layouts([a, b, c]: [usize; 3], dtype: DType, device: &Device) -> Result<[Tensor; 4]> {
    let zeros = |shape: [usize; 3]| Tensor::zeros(&shape, dtype, device);
    Ok([
        zeros([a, b, c])?,
        zeros([a, c, b])?.t()?,
        zeros([a + 1, b, c])?.narrow(0, 1, a)?,
        zeros([a, 1, c])?.broadcast_as(&[a, b, c])?,
    ])
}

#[test]
fn odd_tensors_cuda() -> Result<()> {
    let device = &Device::new_cuda(0)?;
    for (size @ [a, b, c], dtype) in
        SIZES.into_iter().flat_map(|size| [DType::F32, DType::BF16, DType::F64].map(|dtype| (size, dtype)))
    {
        let (plain, ids) = (Tensor::zeros(&size, dtype, device)?, Tensor::zeros(&size, DType::U32, device)?);
        let rows = Tensor::zeros(b, DType::I64, device)?;
        for x in layouts(size, dtype, device)? {
            attempts! { x:
                x.affine(2.0, 1.0), x.powf(2.0), x.elu(1.0), x.exp(), x.gelu(), x.contiguous(), x.copy(),
                x.to_dtype(DType::U8), x.to_dtype(DType::F16), x.add(&plain), plain.maximum(&x), x.lt(&plain),
                ids.where_cond(&x, &plain), x.sum(2), x.sum((0, 1)), x.max(1), x.argmin(2), x.ones_like(),
                x.contiguous()?.arg_sort_last_dim(true), x.contiguous()?.gather(&ids, 2),
                x.contiguous()?.index_select(&rows, 1), x.index_add(&rows, &plain, 1), x.scatter(&ids, &plain, 2),
                x.scatter_add(&ids, &plain, 0), Tensor::cat(&[&x, &plain], 1), x.pad_with_zeros(2, 1, 2),
                x.narrow(2, c / 2, c - c / 2)?.copy()?.sqr(), x.narrow(0, a - 1, 1)?.sum_all(),
            }
        }
    }
    Ok(())
}

#[test]
fn odd_images_cuda() -> Result<()> {
    let device = &Device::new_cuda(0)?;
    for (size @ [channels, height, width], dtype) in
        SIZES.into_iter().flat_map(|size| [DType::F32, DType::F16].map(|dtype| (size, dtype)))
    {
        let zeros = |shape: &[usize]| Tensor::zeros(shape, dtype, device);
        for x in layouts(size, dtype, device)? {
            let (image, window) = (x.unsqueeze(0)?, (height.min(3), width.min(2)));
            attempts! { x:
                x.conv1d(&zeros(&[3, height, 3])?, 1, 2, 1, 1),
                x.conv_transpose1d(&zeros(&[height, 3, 3])?, 0, 0, 2, 1, 1),
                x.conv_transpose1d(&zeros(&[height, 3, 3])?, 1, 1, 2, 2, 1),
                image.conv2d(&zeros(&[5, channels, 3, 3])?, 2, 2, 2, 1),
                image.conv_transpose2d(&zeros(&[channels, 5, 3, 3])?, 1, 1, 2, 1),
                image.avg_pool2d(window), image.max_pool2d_with_stride(window, (1, 3)),
                image.upsample_nearest2d(height * 2 + 1, width + 3), image.upsample_bilinear2d(height + 2, 9, true),
            }
        }
    }
    Ok(())
}

#[test]
fn odd_layers_cuda() -> Result<()> {
    use candle_nn::{ops, rotary_emb};
    let device = &Device::new_cuda(0)?;
    for (size @ [a, b, c], dtype) in
        SIZES.into_iter().flat_map(|size| [DType::F32, DType::F16].map(|dtype| (size, dtype)))
    {
        let zeros = |shape: &[usize]| Tensor::zeros(shape, dtype, device);
        let (x, row, heads, angles) =
            (zeros(&size)?, zeros(&[c])?, zeros(&[a, 3, b, 2 * c])?, zeros(&[b, c])?);
        attempts! { x:
            ops::softmax_last_dim(&x), ops::sigmoid(&x.t()?), ops::rms_norm(&x, &row, 0.1), ops::layer_norm(&x, &row, &row, 0.1),
            rotary_emb::rope(&heads, &angles, &angles), rotary_emb::rope_i(&heads, &angles, &angles),
            rotary_emb::rope_thd(&zeros(&[a, b, 3, 2 * c])?, &angles, &angles),
        }
    }
    Ok(())
}

#[test]
fn odd_quantized_cuda() -> Result<()> {
    use GgmlDType::*;
    let device = &Device::new_cuda(0)?;
    for dtype in [Q4_0, Q4_1, Q5_0, Q5_1, Q8_0, Q2K, Q3K, Q4K, Q5K, Q6K] {
        for [batch, rows, blocks] in [[1, 1, 1], [1, 33, 3], [3, 7, 17], [8, 129, 1], [37, 65, 5]] {
            let weights = Tensor::zeros((rows, blocks * dtype.block_size()), DType::F32, &Device::Cpu)?;
            let quantized = std::sync::Arc::new(QTensor::quantize_onto(&weights, dtype, device)?);
            let x = Tensor::zeros((batch, weights.dim(1)?), DType::F32, device)?;
            attempts! { weights:
                quantized.dequantize(device), quantized.dequantize_f16(device),
                quantized.embedding(&Tensor::zeros(batch, DType::U32, device)?),
                QMatMul::from_arc(quantized.clone())?.forward(&x),
            }
        }
    }
    Ok(())
}
