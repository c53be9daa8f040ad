pub const COMMON: &str = "typedef unsigned char Pixel;";

pub const INVERT: &str = r#"
extern "C" __global__ void invert(Pixel *image, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
    if (i < n) image[i] = 255 - image[i];
}
"#;

pub const TEMPLATE: &str = r#"extern "C" __global__ void add_$T($T *x) { x[0] += 1; }"#;

pub const MARK: &str = include_str!("included.cu");
