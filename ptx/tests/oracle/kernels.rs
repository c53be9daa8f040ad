//! Seeded kernels. Each visits the cells `(i, j)` of a table of `n` by `m` in its own way, and makes some accesses for each.

use fastrand::Rng;

/// The grid that covers a table with a block.
type Grid = fn([u32; 2], [u32; 2]) -> [u32; 2];
const FLAT: Grid = |[n, m], [x, _]| [(n * m).div_ceil(x), 1];
const BY_ROWS: Grid = |[n, _], [x, _]| [n.div_ceil(x), 1];
const FEW: Grid = |_, _| [3, 1];

/// Code that runs `BODY` for each cell, with `t` as the thread's place on x.
const WALKS: [(&str, Grid); 19] = [
    ("if (t >= n * m) return; T i = t / m, j = t % m; BODY", FLAT),
    ("if (t < n * m) { T i = t % n, j = t / n; BODY }", FLAT),
    ("T c = min(t, n * m - 1), i = c / m, j = c - i * m; BODY", FLAT),
    ("for (T c = t; c < n * m; c += blockDim.x * gridDim.x) { T i = c / m, j = c % m; BODY }", FEW),
    ("for (T i = t; i < n; i += blockDim.x * gridDim.x) for (T j = 0; j < m; j++) { BODY }", FEW),
    ("T j = t, i = blockIdx.y * blockDim.y + threadIdx.y; if (i < n && j < m) { BODY }", |[n, m], [x, y]| {
        [m.div_ceil(x), n.div_ceil(y)]
    }),
    ("T i = t, j = blockIdx.y; if (i >= n) return; BODY", |[n, m], [x, _]| [n.div_ceil(x), m]),
    ("T i = blockIdx.x; for (T j = threadIdx.x; j < m; j += blockDim.x) { BODY }", |[n, _], _| [n, 1]),
    ("T i = t / 32; if (i >= n) return; for (T j = t % 32; j < m; j += 32) { BODY }", |[n, _], [x, _]| {
        [(32 * n).div_ceil(x), 1]
    }),
    ("T i = t / 8, j = m - 1; if (i < n && t % 8 == 0) { BODY }", |[n, _], [x, _]| [(8 * n).div_ceil(x), 1]),
    ("T i = t; if (i < n) for (T j = 0; j < m; j++) { BODY }", BY_ROWS),
    ("T i = t; if (i < n) for (T j = m; j-- != 0;) { BODY }", BY_ROWS),
    ("T i = t; if (i < n) for (T j = i % 2; j <= m; j += k) { BODY }", BY_ROWS),
    ("T i = t; if (i < n) for (T j = 0; j <= i && j < m; j++) { BODY }", BY_ROWS),
    (
        "T i = t; if (i < n) for (unsigned short j = 0; j < m; j++) { if (j >= m / 2 + k) continue; BODY }",
        BY_ROWS,
    ),
    (
        "T i = t; if (i < n) for (T o = 0; o < m; o += 16) for (T j = o; j < o + 16; j++) if (j < m) { BODY }",
        BY_ROWS,
    ),
    ("T i = t; if (i < n) for (T j = 0; j < m; j++) { BODY if (GET(flags + j)) break; }", BY_ROWS),
    ("T i = t, j = 1; if (i < n) do { BODY j *= 2; } while (j < m);", BY_ROWS),
    // The host would launch the rest as a second chunk.
    ("T i = t + k, j = 0; if (i < n) { BODY }", |_, _| [1, 1]),
];

/// An index, and whether it moves in equal steps with `j`.
const INDICES: [(&str, bool); 14] = [
    ("i * m + j", true),
    ("j * n + i", true),
    ("(size_t)i * (m + k) + j", true),
    ("i", true),
    ("j + 2 * k", true),
    ("(n - 1 - i) * m + j", true),
    ("place(shape, i, j)", true),
    ("i * (m + 1) + m - j", true),
    ("(i + j) % k", false),
    ("(i * m + j) >> 2", false),
    ("(int)(i * scale) + j", false),
    ("(int)floorf(fmaf(j + 0.5f, scale, 0.25f))", false),
    ("min((int)(i + k), (int)n - 1) * m + (j ^ 1)", false),
    ("steps(i + 1) + POPC(j)", false),
];

/// Accesses at the indices `A` and `B`, and whether they are the same whatever the memory holds.
const BODIES: [(&str, bool); 15] = [
    ("PUT(y + (A), GET(x + (B)));", true),
    ("PUT(y + (A), GET(x + (B)) + GET(x + (B) + k));", true),
    ("put(y, A, (E)GET(x + (B)));", true),
    ("sum += GET(x + (B)); if (j == m - 1) PUT(y + (A), sum);", true),
    ("if (i > 0 && j > 0 && i < n - 1 && j + 1 < m) PUT(y + (A), GET(x + (B)));", true),
    ("ADD((int*)flags + (A), (int)GET(x + (B)));", true),
    ("for (int r = 0; r < k; r++) PUT(y + (A) + r, GET(x + (B) + 2 * r));", true),
    (
        "switch (i % 4) { case 0: PUT(y + (A), 1); break; case 1: PUT(y + (B), 2); break; case 3: PUT(y + i, GET(x + j)); }",
        true,
    ),
    ("PUT(tile + threadIdx.x * 2, GET(x + (B))); PUT(y + (A), 1);", true),
    ("PUT(extra + threadIdx.x + 1, GET(x + (B))); PUT(y + (A), 1);", true),
    ("if (GET(flags + i)) PUT(y + (A) + 5, 1); else PUT(y + (A), GET(x + (B)));", false),
    ("if (GET(flags + i)) PUT(y + (A), GET(x + (B))); else put(y, A, (E)2);", false),
    ("PUT(y + (A), GET(x + (B) + GET(flags + j)));", false),
    ("T at = A; if (GET(flags + i) == 1) at += k; else if (GET(x + (B))) return; PUT(y + at, 1);", false),
    ("int r = 0; while (r < k && GET(flags + r)) r++; PUT(y + (A), GET(x + r));", false),
];

pub struct Seeded {
    /// Its parameters and its body.
    pub code: String,
    pub element: &'static str,
    pub grid: Grid,
    pub has_rows_of_threads: bool,
    /// Whether its accesses depend on memory.
    pub reads_data: bool,
    /// Whether, beside that, each address moves in equal steps through each loop.
    pub is_even: bool,
}

pub fn seeded(random: &mut Rng) -> Seeded {
    let ((walk, grid), (body, ignores_data)) =
        (random.choice(WALKS).unwrap(), random.choice(BODIES).unwrap());
    let [(a, a_is_even), (b, b_is_even)] = [(); 2].map(|()| random.choice(INDICES).unwrap());
    let ty = random.choice(["int", "unsigned", "long long", "size_t"]).unwrap();
    let element = random.choice(["float", "char", "double", "short"]).unwrap();
    let body = body
        .replace("(A)", &format!("({a})"))
        .replace(" A", &format!(" {a}"))
        .replace("(B)", &format!("({b})"));
    let code = format!(
        "(const {element}* x, {element}* y, const int* flags, {ty} n, {ty} m, int k, float scale, Shape shape) {{
    typedef {ty} T; typedef {element} E; ARRAYS E sum = 0; T t = blockIdx.x * blockDim.x + threadIdx.x;
    {} }}",
        walk.replace("BODY", &body)
    );
    let reads_data = !ignores_data || walk.contains("GET");
    let is_even = !reads_data && a_is_even && b_is_even && !walk.contains("c % m");
    Seeded { code, element, grid, has_rows_of_threads: walk.contains("threadIdx.y"), reads_data, is_even }
}
