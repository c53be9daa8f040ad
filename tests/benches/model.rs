//! The model beside `cuda_occupancy.h`, on the same queries. Needs a C++ compiler and `CUDA_HOME`.

use launch_config::arch::check::{Key, Planned, Spec, Target};
use launch_config::arch::{Arch, Resources};
use launch_config_tests::{profile_dir, race, report, root};
use std::hint::black_box;
use std::process::Command;

#[repr(C)]
struct Query {
    device: u32,
    regs: u32,
    static_smem: u32,
    dynamic_smem: u32,
    threads: u32,
}

impl Query {
    fn arch(&self) -> &'static Arch {
        &Arch::all()[self.device as usize]
    }

    fn kernel(&self) -> Resources {
        Resources::new().regs(self.regs).static_smem(self.static_smem).dynamic_smem(self.dynamic_smem)
    }
}

const QUERIES: usize = 20_000;

fn nvidia() -> libloading::Library {
    let (library, include) = (
        profile_dir().join("nvidia_model.so"),
        format!("-I{}/include", std::env::var("CUDA_HOME").expect("CUDA_HOME")),
    );
    let compiled = Command::new("c++")
        .args(["-O3", "-shared", "-fPIC", &include])
        .arg(root().join("tests/benches/nvidia_model.cpp"))
        .arg("-o")
        .arg(&library)
        .status();
    assert!(compiled.unwrap().success());
    // SAFETY: the library was just built from the source beside this file, which has these signatures.
    unsafe {
        let library = libloading::Library::new(library).unwrap();
        let set_device = library.get::<extern "C" fn(u32, &[u32; 8])>("set_device").unwrap();
        for (index, arch) in (0..).zip(Arch::all()) {
            let (cc, smem) = (
                arch.cc(),
                [arch.smem_per_sm(), arch.smem_per_block_optin(), arch.smem_reserved_per_block()],
            );
            set_device(
                index,
                &[
                    cc.major(),
                    cc.minor(),
                    arch.threads_per_sm(),
                    arch.regs_per_block(),
                    arch.regs_per_sm(),
                    smem[0],
                    smem[1],
                    smem[2],
                ],
            );
        }
        library
    }
}

fn main() {
    let (library, mut random) = (nvidia(), fastrand::Rng::with_seed(6));
    let query = |_| Query {
        device: random.u32(..Arch::all().len() as u32),
        regs: random.u32(16..=128),
        static_smem: random.u32(..8192),
        dynamic_smem: random.u32(..16384),
        threads: 32 * random.u32(1..=32),
    };
    let queries = Vec::from_iter((0..QUERIES).map(query));
    let (mut ours, mut theirs) = (vec![0; QUERIES], vec![0; QUERIES]);
    let ask = |function: &str, answers: &mut [u32]| {
        // SAFETY: as above; and there is an answer for each query.
        unsafe {
            library.get::<extern "C" fn(*const Query, usize, *mut u32)>(function).unwrap()(
                queries.as_ptr(),
                QUERIES,
                answers.as_mut_ptr(),
            )
        }
    };
    let per_query = |seconds: f64| seconds * 1e9 / QUERIES as f64;

    let mut model = || {
        black_box(&queries)
            .iter()
            .zip(&mut ours)
            .for_each(|(q, answer)| *answer = q.arch().occupancy(q.kernel(), q.threads).blocks())
    };
    let [model, header] = race(201, [&mut model, &mut || ask("blocks", &mut theirs)]).map(per_query);
    assert_eq!(ours, theirs);
    report("blocks an SM", "ns", model, header, None);

    // What an attribute with `block = 32..=1024` does, which tries the same blocks as NVIDIA's search.
    let plan = |q: &Query| {
        let one = |key, value| (key, [value, 1, 1]);
        let keys = [
            one(Key::Regs, q.regs),
            one(Key::StaticSmem, q.static_smem),
            one(Key::Smem, q.dynamic_smem),
            (Key::BlockRange, [32, 1024, 1]),
        ];
        let mut spec = Spec::EMPTY;
        keys.into_iter().for_each(|(key, dims)| spec.set_dims(key, dims));
        ([Target::new(q.arch().cc())], spec)
    };
    let plans = Vec::from_iter(queries.iter().map(plan));
    let mut model = || {
        for ((targets, spec), answer) in black_box(&plans).iter().zip(&mut ours) {
            *answer = Planned::new(targets, *spec).block()[0];
        }
    };
    let [model, header] = race(51, [&mut model, &mut || ask("best_blocks", &mut theirs)]).map(per_query);
    // The two settle a tie in different ways.
    let warps = |blocks: &[u32]| {
        Vec::from_iter(
            queries.iter().zip(blocks).map(|(q, &block)| q.arch().occupancy(q.kernel(), block).warps()),
        )
    };
    assert_eq!(warps(&ours), warps(&theirs));
    report("the best block", "ns", model, header, None);
}
