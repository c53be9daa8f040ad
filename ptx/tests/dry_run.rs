//! The dry run, on kernels that are checked in or written here as PTX.

mod common;

use fastrand::Rng;
use launch_config_ptx::dry_run::{Arg, Args, Doubt, FaultKind, Kernel, Launch, Overrun, Report};
use launch_config_ptx::syntax::Module;

fn checked_in(source: &str, kernel: &str) -> Kernel {
    let ptx = std::fs::read_to_string(format!("tests/data/{source}.ptx")).unwrap();
    Kernel::new(&Module::parse(ptx).unwrap(), kernel).unwrap()
}

#[test]
fn each_launch_of_the_tables_gets_its_verdict() {
    let cases = ["tricky", "working"].map(|table| common::cases(format!("tests/data/{table}.csv").as_ref()));
    assert_eq!(cases.each_ref().map(Vec::len), [44, 18]);
    for case in cases.iter().flatten() {
        let verdict = checked_in(&case.source, &case.kernel).check(&case.launch());
        assert_eq!(verdict.is_ok(), case.is_right, "{}: {verdict:?}", case.name);
    }
}

#[test]
fn padding_is_never_read() {
    struct Padded;
    impl Args for Padded {
        fn read(&self, index: usize, offset: u32, len: u32) -> Arg {
            assert!(index == 1 || offset + len <= 3, "{len} bytes at {offset}");
            [Arg::Number(0x07_05_03), Arg::buffer(100)].read(index, offset, len)
        }
    }
    let report = checked_in("working", "padded").report(&Launch::new([1; 3], [1; 3], &Padded));
    assert_eq!(report.reaches[0].bytes, Some(22..23));
}

#[test]
fn shared_limits_hold_in_every_launch() {
    let [overrun, ..] = checked_in("tricky", "reverse").shared_limits().overruns;
    assert_eq!(
        overrun,
        Some(Overrun { thread: 128, array: "tile".into(), array_bytes: 512, bytes: 512..516 })
    );
    // Each needs a float for a thread, and more at a place that depends on the block.
    for (source, kernel) in [("tricky", "carved"), ("working", "rounded")] {
        let limits = checked_in(source, kernel).shared_limits();
        assert_eq!(
            (limits.first_thread_bytes, limits.step, limits.is_enough),
            (4, [4, 0, 0], false),
            "{kernel}"
        );
    }
}

/// A kernel whose code finds `y` in `%y`, `n` in `%n` and `threadIdx.x` in `%t`. `%q` is a test of memory.
fn module(functions: &str, code: &str) -> Module {
    Module::parse(format!(
        ".version 8.4 .target sm_86 .file 1 \"k.cu\" {functions} .entry k(.param .u64 y, .param .u32 n) {{
        .reg .b64 %y, %a, %b; .reg .b32 %n, %t, %i, %j; .reg .pred %p, %q; .shared .align 4 .b8 _ZZ1kE4tile[64];
        ld.param.u64 %y, [y]; ld.param.u32 %n, [n]; mov.u32 %t, %tid.x; ld.const.u32 %j, [table]; setp.eq.u32 %q, %j, 0;
        {code} }}"
    ))
    .unwrap()
}

/// For 32 threads, a `y` of 100 bytes, and an `n` of 40.
fn report(functions: &str, code: &str) -> Report {
    let args = [Arg::buffer(100), 40.into()];
    Kernel::new(&module(functions, code), "k").unwrap().report(&Launch::new([1; 3], [32, 1, 1], &args))
}

#[test]
fn only_what_happens_whatever_memory_holds_is_refused() {
    use FaultKind::*;
    let cases = [
        ("st.global.u32 [%y+96], 0;", None),
        ("st.global.u32 [%y+100], 0;", Some(OutOfBounds)),
        ("ld.global.v2.u32 {%i, %j}, [%y+96];", Some(OutOfBounds)),
        // A load may be widened over bytes that are not used.
        ("ld.global.u64 %a, [%y+96]; cvt.u32.u64 %i, %a; st.global.u32 [%y], %i;", None),
        ("ld.global.u64 %a, [%y+96]; mov.b64 {%i, %n}, %a; st.global.u32 [%y], %i;", None),
        ("ld.global.u64 %a, [%y+96]; mov.b64 {%i, %n}, %a; st.global.u8 [%y], %n;", Some(OutOfBounds)),
        ("ld.global.v2.u32 {%i, %j}, [%y+4];", Some(MisalignedAccess)),
        ("prefetch.global.L2 [%y+100];", None),
        (r#".pragma "used_bytes_mask 0xf"; ld.global.v2.u32 {%i, %j}, [%y+96];"#, None),
        (r#".pragma "used_bytes_mask 31"; ld.global.v2.u32 {%i, %j}, [%y+96];"#, Some(OutOfBounds)),
        // Shared memory may be read past its end, and may be better aligned than it is declared.
        ("st.shared.u32 [_ZZ1kE4tile+64], 0;", Some(SharedOutOfBounds)),
        ("cvta.shared.u64 %a, _ZZ1kE4tile; st.u32 [%a+-4], 0;", Some(SharedOutOfBounds)),
        ("ld.shared.u32 %i, [_ZZ1kE4tile+64];", None),
        ("ld.shared.u32 %i, [_ZZ1kE4tile+2];", Some(MisalignedAccess)),
        ("ld.shared.u64 %a, [_ZZ1kE4tile+4];", None),
        ("setp.gt.u32 %p, %t, 30; @%p trap;", Some(Assertion)),
        ("setp.gt.u32 %p, %t, 31; @%p trap;", None),
        // A branch on memory.
        ("@%q trap;", None),
        ("@%q trap; st.global.u32 [%y+100], 0;", Some(OutOfBounds)),
        ("@%q trap; trap;", Some(Assertion)),
        ("@%q st.global.u32 [%y+100], 0;", None),
        ("@%q ret; st.global.u32 [%y+100], 0;", None),
        ("@%q st.global.u32 [%y], 0; st.global.u32 [%y+100], 0;", Some(OutOfBounds)),
        ("@%q bra B; st.global.u32 [%y+100], 0; ret; B: st.global.u32 [%y+100], 1;", Some(OutOfBounds)),
        ("@%q bra B; st.global.u32 [%y+100], 0; ret; B: st.global.u32 [%y+96], 1;", None),
        ("add.u64 %a, %y, 100; @%q mov.u64 %a, %y; st.global.u32 [%a], 0;", None),
        ("mov.u64 %a, %y; L: st.global.u8 [%a], 0; add.u64 %a, %a, 1; @%q bra L;", None),
        // A copy can be told to read nothing.
        ("cp.async.cg.shared.global [_ZZ1kE4tile], [%y+96], 16;", Some(OutOfBounds)),
        ("cp.async.cg.shared.global [_ZZ1kE4tile], [%y+96], 16, 4;", None),
        ("mov.u32 %i, 0; cp.async.cg.shared.global [_ZZ1kE4tile], [%y+112], 16, %i;", None),
        ("setp.lt.u32 %p, %t, 99; cp.async.cg.shared.global [_ZZ1kE4tile], [%y+112], 16, %p;", None),
        // A pointer that is made from address bits has no ends.
        ("add.u64 %a, %y, 102; and.b64 %b, %a, 2; sub.u64 %a, %a, %b; st.global.u32 [%a], 0;", None),
        // 40 * 0.1 is rounded, and ptxas may fuse it with the sum. With `.rn` it may not.
        (
            "cvt.rn.f32.u32 %i, %n; mul.f32 %i, %i, 0.1; add.f32 %i, %i, 96.0; cvt.rzi.u64.f32 %a, %i; AT",
            None,
        ),
        (
            "cvt.rn.f32.u32 %i, %n; mul.rn.f32 %i, %i, 0.1; add.f32 %i, %i, 96.0; cvt.rzi.u64.f32 %a, %i; AT",
            Some(OutOfBounds),
        ),
        // What is not modelled exactly is unknown.
        ("add.sat.s32 %i, %n, 60; cvt.u64.u32 %a, %i; AT", None),
        ("add.s32 %i, %n, 60; cvt.u64.u32 %a, %i; AT", Some(OutOfBounds)),
        ("div.u32 %i, %n, 0; cvt.u64.u32 %a, %i; AT", None),
        ("future.op [%y]; st.global.u32 [%y+100], 0;", None),
        ("st.global.u32 [%y+100], 0; future.op [%y];", Some(OutOfBounds)),
        (
            "T: .branchtargets A, B; min.u32 %i, %t, 1; brx.idx %i, T; A: ret; B: st.global.u32 [%y+100], 0;",
            Some(OutOfBounds),
        ),
    ];
    for (code, kind) in cases {
        let report = report("", &code.replace("AT", "add.u64 %a, %a, %y; st.global.u8 [%a], 0;"));
        assert_eq!(report.fault.map(|fault| fault.kind), kind, "{code}");
    }
}

#[test]
fn each_fault_names_its_memory_its_thread_and_its_bytes() {
    let at_t = "mad.wide.u32 %a, %t, 4, %y;";
    let cases = [
        (
            format!("{at_t} .loc 1 7 3 ld.global.u32 %i, [%a];"),
            "read past the end of argument 1 (`y`), which has 100 bytes\n  = note: thread 31 of block 0 reads bytes 124..128, at k.cu:7",
        ),
        (
            "st.global.u8 [%y+-1], 0;".into(),
            "write before the start of argument 1 (`y`), which has 100 bytes\n  = note: thread 31 of block 0 writes bytes -1..0",
        ),
        (
            "mov.u32 %i, _ZZ1kE4tile; mad.lo.u32 %i, %t, 4, %i; st.shared.u32 [%i], 0;".into(),
            "write past the end of the shared array `tile`, which has 64 bytes\n  = note: thread 31 of block 0 writes bytes 124..128",
        ),
        (
            "setp.lt.u32 %p, %t, %n; mad.wide.u32 %a, %t, 2, %y; @%p st.global.u16 [%a], 0;".into(),
            "leave work out: a block has 32 threads on x, and the work goes further\n  = note: thread 32 of block 0 is not launched, and would write bytes 64..66 of argument 1 (`y`)",
        ),
        ("trap;".into(), "fail an assertion or reach a `trap`\n  = note: thread 31 of block 0 does so"),
    ];
    for (code, words) in cases {
        let mut report = report("", &code);
        report.name_arguments(&["y", "n"]);
        assert_eq!(report.fault.unwrap().to_string(), format!("`k` would {words}"));
    }
}

#[test]
fn a_report_says_what_was_not_checked() {
    let cases = [
        (
            "mad.wide.u32 %a, %j, 4, %y; st.global.u32 [%a], 0;",
            "argument 1: no known access; not checked: an index from memory",
        ),
        (
            "st.global.u32 [%y], 0; @%q st.global.u32 [%y+4], 0;",
            "argument 1: reaches bytes 0..4 of 100; not checked: an access behind a test of memory",
        ),
        ("ld.const.u64 %a, [table]; st.global.u32 [%a], 0;", "not checked: a pointer that depends on memory"),
        ("call elsewhere;", "not checked: what follows `elsewhere`"),
    ];
    for (code, words) in cases {
        assert_eq!(report("", code).to_string(), words);
    }
}

#[test]
fn code_past_a_limit_is_not_checked() {
    let stopped = |name: &str| vec![Doubt::Stopped(name.into())];
    assert_eq!(report(".func f() { call f; }", "call f; trap;").doubts, stopped("f"));
    let chain = String::from_iter((0..40).map(|at| format!(".func f{at}() {{ call f{}; }}", at + 1)));
    assert_eq!(report(&chain, "call f0; trap;").doubts, stopped("f32"));
    let endless = "L: mul.lo.u32 %n, %n, 3; setp.ne.u32 %p, %n, 0; st.global.u8 [%y], 0; @%p bra L; trap;";
    assert_eq!(report("", endless).doubts, [Doubt::TooLong]);
    let labels = Vec::from_iter((0..1000).map(|at| format!("L{at}")));
    let table = format!(
        "T: .branchtargets {}; {} {}:",
        labels.join(","),
        "brx.idx %t, T;".repeat(1000),
        labels.join(":")
    );
    assert_eq!(
        Kernel::new(&module("", &table), "k").unwrap_err().to_string(),
        "its branches have over 500000 targets"
    );
    let tree =
        String::from_iter((1..30).map(|at| format!(".func f{}() {{ call f{at}; call f{at}; }}", at - 1)));
    let error = Kernel::new(&module(&tree, "call f0;"), "k").unwrap_err();
    assert_eq!(error.to_string(), "with the functions that it calls, it has over 200000 instructions");
}

/// The loop is run here turn by turn, with counters that wrap and tests that flip on the way.
#[test]
fn skipping_a_loop_gives_what_running_it_gives() {
    const TESTS: [&str; 6] = ["lt", "le", "gt", "ge", "eq", "ne"];
    let holds = |test: usize, is_signed: bool, a: u32, b: u32| {
        let order = if is_signed { (a as i32).cmp(&(b as i32)) } else { a.cmp(&b) };
        [order.is_lt(), order.is_le(), order.is_gt(), order.is_ge(), order.is_eq(), order.is_ne()][test]
    };
    let (mut random, mut long_loops) = (Rng::with_seed(1), 0);
    for _ in 0..3000 {
        let near = random.choice([0, 1 << 31, 77_000_u32]).unwrap();
        let [start, end, guard] = [(); 3].map(|()| near.wrapping_add_signed(random.i32(-3000..3000)));
        let (step, is_signed) = (random.choice([1, -1, 2, -3, 64]).unwrap(), random.bool());
        let (goes_on, writes, is_tested_first) = (random.usize(..6), random.usize(..6), random.bool());
        let (mut counter, mut turns, mut written) = (start, 0, Vec::new());
        while turns < 20_000 && (turns == 0 && !is_tested_first || holds(goes_on, is_signed, counter, end)) {
            written.extend(holds(writes, is_signed, counter, guard).then_some(turns));
            (counter, turns) = (counter.wrapping_add_signed(step), turns + 1);
        }
        if turns == 20_000 {
            continue;
        }
        long_loops += u32::from(turns > 100);
        let ty = if is_signed { "s32" } else { "u32" };
        let test = format!("setp.{}.{ty} %p, %i, {end}; @!%p bra END;", TESTS[goes_on]);
        let (before, after) = if is_tested_first { (&*test, "") } else { ("", &*test) };
        let code = format!(
            "mov.u32 %i, {start}; mov.u64 %a, %y; L: {before} setp.{}.{ty} %q, %i, {guard}; @%q st.global.u8 [%a], 0;
            add.s32 %i, %i, {step}; add.u64 %a, %a, 1; {after} bra L; END:",
            TESTS[writes]
        );
        let (report, expected) = (report("", &code), written.first().zip(written.last()));
        assert_eq!(report.reaches[0].bytes, expected.map(|(first, last)| *first..last + 1), "{code}");
    }
    assert!(long_loops > 500, "{long_loops}");
}

#[test]
fn the_cache_gives_what_a_fresh_run_gives() {
    let kernels = ["saxpy", "shrink", "carved"].map(|name| checked_in("tricky", name));
    let verdicts = |seed| {
        let (mut random, mut refused) = (Rng::with_seed(seed), 0);
        for _ in 0..1000 {
            let at = random.usize(..3);
            let [x, y] = [(); 2].map(|()| Arg::Buffer {
                address: random.u64(1..99) << 32 | random.choice([0, 0, 0, 0, 0, 0, 2]).unwrap(),
                bytes: random.choice([256, 512, 512, 512]).unwrap(),
            });
            let (scale, n) = (
                random.choice([1.0_f32, 1.0, 2.0]).unwrap().into(),
                random.choice([64, 128]).unwrap().into(),
            );
            let args = [[scale, x, y, n], [x, y, scale, n], [x, y, n, n]][at];
            let (grid, block) = ([random.u32(1..3), 1, 1], [32 * random.u32(1..3), 1, 1]);
            let launch = Launch {
                grid,
                block,
                shared_bytes: random.u32(1..3) * 132,
                is_partial: random.bool(),
                args: &args,
            };
            let fault = kernels[at].check(&launch).err();
            assert_eq!(fault, kernels[at].report(&launch).fault, "{args:?} {launch:?}");
            refused += u32::from(fault.is_some());
        }
        assert!((250..750).contains(&refused), "{refused}");
    };
    std::thread::scope(|scope| (0..3).for_each(|seed| _ = scope.spawn(move || verdicts(seed))));
}
