// Runs single PTX instructions on a GPU, and prints instructions.txt: nvcc -arch=native instructions.cu && ./a.out
#include <cstdio>
#include <cstring>
#include <random>
typedef unsigned long long u64;

// A, B and C are the inputs. a, b and c are their low halves, and h and i the low quarters of A and B. The result is D or d.
#define BEFORE ".reg .b64 A, B, C, D; .reg .b32 a, b, c, d; .reg .b16 h, i; .reg .pred p, q; mov.b64 A, %1; mov.b64 B, %2; " \
    "mov.b64 C, %3; cvt.u32.u64 a, A; cvt.u32.u64 b, B; cvt.u32.u64 c, C; cvt.u16.u64 h, A; cvt.u16.u64 i, B; " \
    "mov.b64 D, 0; mov.b32 d, 0; "
#define AFTER " cvt.u64.u32 A, d; or.b64 %0, D, A;"
#define EACH(X) \
    X("add.s32 d, a, b;") \
    X("add.s64 D, A, B;") \
    X("sub.s32 d, a, b;") \
    X("sub.s64 D, A, B;") \
    X("mul.lo.s32 d, a, b;") \
    X("mul.lo.s64 D, A, B;") \
    X("mul.hi.s32 d, a, b;") \
    X("mul.hi.s64 D, A, B;") \
    X("mul.hi.u32 d, a, b;") \
    X("mul.hi.u64 D, A, B;") \
    X("div.s32 d, a, b;") \
    X("div.s64 D, A, B;") \
    X("div.u32 d, a, b;") \
    X("div.u64 D, A, B;") \
    X("rem.s32 d, a, b;") \
    X("rem.s64 D, A, B;") \
    X("rem.u32 d, a, b;") \
    X("rem.u64 D, A, B;") \
    X("min.s32 d, a, b;") \
    X("min.s64 D, A, B;") \
    X("min.u32 d, a, b;") \
    X("min.u64 D, A, B;") \
    X("max.s32 d, a, b;") \
    X("max.s64 D, A, B;") \
    X("max.u32 d, a, b;") \
    X("max.u64 D, A, B;") \
    X("and.b32 d, a, b;") \
    X("and.b64 D, A, B;") \
    X("or.b32 d, a, b;") \
    X("or.b64 D, A, B;") \
    X("xor.b32 d, a, b;") \
    X("xor.b64 D, A, B;") \
    X("add.f32 d, a, b;") \
    X("add.f64 D, A, B;") \
    X("sub.rn.f32 d, a, b;") \
    X("sub.rn.f64 D, A, B;") \
    X("mul.f32 d, a, b;") \
    X("mul.f64 D, A, B;") \
    X("div.rn.f32 d, a, b;") \
    X("div.rn.f64 D, A, B;") \
    X("min.f32 d, a, b;") \
    X("min.f64 D, A, B;") \
    X("max.f32 d, a, b;") \
    X("max.f64 D, A, B;") \
    X("copysign.f32 d, a, b;") \
    X("copysign.f64 D, A, B;") \
    X("mad.lo.s32 d, a, b, c;") \
    X("mad.lo.s64 D, A, B, C;") \
    X("mad.hi.u32 d, a, b, c;") \
    X("mad.hi.u64 D, A, B, C;") \
    X("mad.hi.s32 d, a, b, c;") \
    X("mad.hi.s64 D, A, B, C;") \
    X("fma.rn.f32 d, a, b, c;") \
    X("fma.rn.f64 D, A, B, C;") \
    X("abs.s32 d, a;") \
    X("abs.s64 D, A;") \
    X("neg.s32 d, a;") \
    X("neg.s64 D, A;") \
    X("not.b32 d, a;") \
    X("not.b64 D, A;") \
    X("brev.b32 d, a;") \
    X("brev.b64 D, A;") \
    X("abs.f32 d, a;") \
    X("abs.f64 D, A;") \
    X("neg.f32 d, a;") \
    X("neg.f64 D, A;") \
    X("rcp.rn.f32 d, a;") \
    X("rcp.rn.f64 D, A;") \
    X("sqrt.rn.f32 d, a;") \
    X("sqrt.rn.f64 D, A;") \
    X("cvt.rni.f32.f32 d, a;") \
    X("cvt.rni.f64.f64 D, A;") \
    X("cvt.rzi.f32.f32 d, a;") \
    X("cvt.rzi.f64.f64 D, A;") \
    X("cvt.rmi.f32.f32 d, a;") \
    X("cvt.rmi.f64.f64 D, A;") \
    X("cvt.rpi.f32.f32 d, a;") \
    X("cvt.rpi.f64.f64 D, A;") \
    X("popc.b32 d, a;") \
    X("popc.b64 d, A;") \
    X("clz.b32 d, a;") \
    X("clz.b64 d, A;") \
    X("shl.b32 d, a, b;") \
    X("shl.b64 D, A, b;") \
    X("shr.s32 d, a, b;") \
    X("shr.s64 D, A, b;") \
    X("shr.u32 d, a, b;") \
    X("shr.u64 D, A, b;") \
    X("bfe.s32 d, a, b, c;") \
    X("bfe.s64 D, A, b, c;") \
    X("mul.wide.s32 D, a, b;") \
    X("mad.wide.s32 D, a, b, C;") \
    X("mul.wide.s16 d, h, i;") \
    X("mul24.lo.s32 d, a, b;") \
    X("mad24.lo.s32 d, a, b, c;") \
    X("shr.s16 h, h, b; cvt.u32.u16 d, h;") \
    X("mul.hi.s16 h, h, i; cvt.s32.s16 d, h;") \
    X("div.s16 h, h, i; cvt.u32.u16 d, h;") \
    X("bfe.u32 d, a, b, c;") \
    X("bfe.u64 D, A, b, c;") \
    X("mul.wide.u32 D, a, b;") \
    X("mad.wide.u32 D, a, b, C;") \
    X("mul.wide.u16 d, h, i;") \
    X("mul24.lo.u32 d, a, b;") \
    X("mad24.lo.u32 d, a, b, c;") \
    X("shr.u16 h, h, b; cvt.u32.u16 d, h;") \
    X("mul.hi.u16 h, h, i; cvt.s32.s16 d, h;") \
    X("div.u16 h, h, i; cvt.u32.u16 d, h;") \
    X("bfi.b32 d, a, b, 5, 9;") \
    X("bfi.b32 d, a, b, 28, 9;") \
    X("bfi.b64 D, A, B, 32, 32;") \
    X("prmt.b32 d, a, b, c;") \
    X("mov.b64 D, {a, b};") \
    X("mov.b32 d, {h, i};") \
    X("mov.b64 {a, d}, A;") \
    X("mov.b32 {h, i}, a; cvt.u32.u16 d, i;") \
    X("shf.l.wrap.b32 d, a, b, c;") \
    X("shf.l.clamp.b32 d, a, b, c;") \
    X("shf.r.wrap.b32 d, a, b, c;") \
    X("shf.r.clamp.b32 d, a, b, c;") \
    X("cvt.s64.s32 D, a;") \
    X("cvt.u64.u32 D, a;") \
    X("cvt.u64.s32 D, a;") \
    X("cvt.u32.u64 d, A;") \
    X("cvt.s32.s8 d, a;") \
    X("cvt.s8.s32 d, a;") \
    X("cvt.u16.u32 d, a;") \
    X("cvt.rn.f32.s32 d, a;") \
    X("cvt.rn.f32.u32 d, a;") \
    X("cvt.rn.f32.s64 d, A;") \
    X("cvt.rn.f32.u64 d, A;") \
    X("cvt.rn.f64.s32 D, a;") \
    X("cvt.rn.f64.u64 D, A;") \
    X("cvt.f64.f32 D, a;") \
    X("cvt.rn.f32.f64 d, A;") \
    X("cvt.rzi.s32.f32 d, a;") \
    X("cvt.rni.s32.f32 d, a;") \
    X("cvt.rmi.u32.f32 d, a;") \
    X("cvt.rpi.s64.f32 D, a;") \
    X("cvt.rzi.s32.f64 d, A;") \
    X("cvt.rzi.u64.f64 D, A;") \
    X("cvt.rzi.u8.f32 d, a;") \
    X("cvt.rzi.s16.f32 d, a;") \
    X("mul.ftz.f32 d, a, b;") \
    X("mul.f32 d, a, b; add.f32 d, d, c;") \
    X("mul.f64 D, A, B; sub.f64 D, C, D;") \
    X("mul.rn.f32 d, a, b; add.rn.f32 d, d, c;") \
    X("setp.lt.s32 p, a, b; selp.b32 d, 1, c, p;") \
    X("setp.le.u32 p, a, b; selp.b32 d, 1, c, p;") \
    X("setp.hi.u32 p, a, b; selp.b32 d, 1, c, p;") \
    X("setp.ne.b32 p, a, b; selp.b32 d, 1, c, p;") \
    X("setp.ge.f32 p, a, b; selp.b32 d, 1, c, p;") \
    X("setp.ltu.f32 p, a, b; selp.b32 d, 1, c, p;") \
    X("setp.equ.f32 p, a, b; selp.b32 d, 1, c, p;") \
    X("setp.gt.s64 p, A, B; selp.b32 d, 1, c, p;") \
    X("setp.lt.u64 p, A, B; selp.b32 d, 1, c, p;") \
    X("setp.le.f64 p, A, B; selp.b32 d, 1, c, p;") \
    X("setp.lt.s16 p, h, i; not.pred p, p; selp.b32 d, 1, 2, p;") \
    X("setp.lt.s32 q, a, c; setp.gt.xor.u32 p|q, a, b, !q; @p add.s32 d, d, 1; @!q add.s32 d, d, 2;")

__global__ void run(u64* out, u64 a, u64 b, u64 c) {
#define RUN(code) asm volatile("{" BEFORE code AFTER "}" : "=l"(*out++) : "l"(a), "l"(b), "l"(c));
    EACH(RUN)
}

int main() {
#define NAME(code) code,
    const char* names[] = {EACH(NAME)};
    const int COUNT = sizeof names / sizeof *names, ROWS = 72;
    const u64 integers[] = {0, 1, 3, 7, 31, 32, 33, 64, 300, 0x8000, 0x7fffffff, 0x80000000, ~0ull, ~6ull, 1ull << 63};
    const double floats[] = {0.0, -0.0, 0.5, 1.5, 2.5, -2.5, 0.1, -1e3 / 3, 7e4, 3e9, -1e19, 1e-40, 1e38, 1.0 / 0.0};
    std::mt19937_64 random(1);
    static u64 inputs[ROWS][3], results[ROWS][COUNT], *out;
    cudaMalloc(&out, sizeof *results);
    for (int row = 0; row < ROWS; row++) {
        for (u64& input : inputs[row]) {
            double wide = random() % 3 ? floats[random() % 14] : (double)(random() % 100000) / 997;
            float narrow = wide;
            input = row >= 40 ? 0 : random() % 4 ? integers[random() % 15] : random();
            if (row >= 56) memcpy(&input, &wide, 8);
            else if (row >= 40) memcpy(&input, &narrow, 4);
        }
        run<<<1, 1>>>(out, inputs[row][0], inputs[row][1], inputs[row][2]);
        if (cudaMemcpy(results[row], out, sizeof *results, cudaMemcpyDeviceToHost)) return 1;
    }
    printf("%s%%code%s\t", BEFORE, AFTER);
    for (auto& row : inputs) printf(" %llx,%llx,%llx", row[0], row[1], row[2]);
    for (int at = 0; at < COUNT; at++) {
        printf("\n%s\t", names[at]);
        for (auto& row : results) printf(" %llx", row[at]);
    }
    puts("");
}
