//! After any edit, `prepare` writes the lock that it would write from nothing.

use crate::folder::{Folder, KERNEL};

/// Each header gives one parameter its type.
const SOURCE: &str = r#"#include <system.h>
#include <far.h>
#include "linked.h"
#include "pragma.h"
#define COMPUTED "computed.h"
#if __has_include("optional.h")
#include "optional.h"
#else
typedef char Optional;
#endif
#ifndef FROM_A_FLAG
#define FROM_A_FLAG char
#endif
#include COMPUTED
extern "C" __global__ void k(System a, Far b, Linked c, Pragma d, Optional e, Computed f, FROM_A_FLAG g) {}
"#;

type Edit = fn(&Folder, &str);

/// Each gives the parameter of this name a new type.
const EDITS: [(&str, Edit); 9] = [
    ("a", |folder, ty| folder.write("system/system.h", &format!("typedef {ty} System;"))),
    ("b", |folder, ty| folder.write("first/far.h", &format!("typedef {ty} Far;"))),
    ("c", |folder, ty| {
        folder.write(&format!("store/{ty}.h"), &format!("typedef {ty} Linked;"));
        folder.link("linked.h", &format!("store/{ty}.h"))
    }),
    ("c", |folder, ty| folder.write("linked.h", &format!("typedef {ty} Linked;"))),
    ("d", |folder, ty| folder.write("behind.h", &format!("typedef {ty} Pragma;"))),
    ("e", |folder, ty| folder.write("optional.h", &format!("typedef {ty} Optional;"))),
    ("f", |folder, ty| folder.write("first/computed.h", &format!("typedef {ty} Computed;"))),
    ("g", |folder, ty| folder.write("variable", &format!("-DFROM_A_FLAG={ty}"))),
    ("a", |folder, ty| {
        folder.write("system/system.h", &format!("typedef {ty} System;"));
        let file = std::fs::File::open(folder.0.path().join("system/system.h")).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap()
    }),
];

#[test]
#[ignore = "needs nvcc and NVRTC"]
fn seeded_edits_all_reach_the_lock() {
    let mut random = fastrand::Rng::with_seed(17);
    for (compiler, system, edits) in [("nvcc", "-isystem=system", 9), ("nvrtc", "-Isystem", 7)] {
        let folder = Folder::package(&format!(
            "cc = \"8.6\"\ncompiler = \"{compiler}\"\nflags = [\"-Ifirst\", \"-Isecond\", \"{system}\"]"
        ));
        folder.write("k.cu", SOURCE);
        folder.write("pragma.h", "#pragma GCC system_header\n#include \"behind.h\"\n");
        for (file, name) in [
            ("system/system.h", "System"),
            ("second/far.h", "Far"),
            ("store/char.h", "Linked"),
            ("behind.h", "Pragma"),
            ("second/computed.h", "Computed"),
        ] {
            folder.write(file, &format!("typedef char {name};"));
        }
        folder.link("linked.h", "store/char.h");
        folder.write("variable", "");
        if compiler == "nvrtc" {
            // With a computed name, NVRTC's source is compiled each time, which would hide a missed edit.
            folder.edit("k.cu", "include COMPUTED", "include \"computed.h\"");
        }
        let run = |args| folder.run_with(args, &[("NVCC_APPEND_FLAGS", &folder.read("variable"))]);
        assert_eq!(run("prepare").0, 0);
        assert!(folder.lock().contains("[\"linked.h\", ") && !folder.lock().contains("store"));

        let (mut edits, mut types) =
            (EDITS[..edits].to_vec(), [("float", "f32"), ("int", "i32"), ("short", "i16")]);
        random.shuffle(&mut edits);
        for (param, edit) in edits {
            assert!(run("prepare").1.contains("0 of 1 sources compiled"));
            let row = |lock: String| {
                lock.lines().find(|line| line.starts_with(&format!("  [\"{param}\","))).unwrap().to_owned()
            };
            random.shuffle(&mut types);
            let (ty, locked) =
                types.into_iter().find(|(_, locked)| !row(folder.lock()).contains(locked)).unwrap();
            edit(&folder, ty);
            let (_, printed) = run("prepare");
            assert!(row(folder.lock()).contains(locked), "{compiler}, {param}: {printed}\n{}", folder.lock());
        }
        assert_eq!(run("prepare --check").0, 0);
    }
}

#[test]
#[ignore = "needs nvcc and NVRTC"]
fn a_header_that_no_line_of_the_source_names_is_noticed() {
    let folder = Folder::package("cc = \"8.6\"\nflags = [\"-Iinclude\"]");
    folder.write("k.cu", KERNEL);
    folder.expect("prepare", 0, "wrote");
    folder.write("include/stdlib.h", "#error hides the one that the toolkit includes");
    folder.expect("prepare", 1, "hides the one");

    folder.add_package(".", "cc = \"8.6\"\ncompiler = \"nvrtc\"");
    folder.write("k.cu", "#define NAME \"named.h\"\n#include NAME");
    for name in ["fill", "other"] {
        folder.write("named.h", &KERNEL.replace("fill", name));
        folder.expect("prepare", 0, "wrote");
        assert!(folder.lock().contains(name));
    }
}

#[test]
#[ignore = "needs nvcc"]
fn a_header_that_is_saved_during_a_run_is_compiled_by_the_next() {
    let folder = Folder::package("cc = \"8.6\"");
    folder.write("k.cu", "#include \"k.h\"\nextern \"C\" __global__ void k(Item item) {}");
    folder.write("k.h", "typedef int Item;");
    folder.write("next.h", "typedef float Item;");
    let script = "nvcc \"$@\" || exit\ncase \"$*\" in *-G*) [ ! -e next.h ] || mv next.h k.h ;; esac";
    let nvcc = folder.program("bin/wrapper", script);
    let run = || folder.run_with("prepare", &[("NVCC", &nvcc)]).1;
    assert!(run().contains("`k.h` was saved while `k.cu` was compiled"));
    folder.expect("declare k.cu", 2, "`k.h` has changed");
    assert!(run().contains("wrote") && folder.lock().contains("\"f32\""));
}

#[test]
#[ignore = "needs nvcc"]
fn a_line_directive_and_the_flags_of_a_makefile_change_nothing() {
    let folder = Folder::package("cc = \"8.6\"\nflags = [\"-MMD\", \"-MP\", \"-MF\", \"k.d\"]");
    folder.write("k.cu", "#include \"k.h\"\n#line 7 \"generated.tpl\"\n");
    folder.write("k.h", KERNEL);
    folder.expect("prepare", 0, "wrote");
    assert!(folder.lock().contains("[\"k.h\", ") && !folder.lock().contains("generated"));
}

#[test]
#[ignore = "needs nvcc"]
fn a_static_kernel_of_relocatable_code_has_one_lock_in_any_folder() {
    let [first, second] = [(); 2].map(|()| {
        let folder = Folder::package("cc = \"8.6\"\nflags = [\"-rdc=true\"]");
        folder.write("k.cu", "static __global__ void k(int *y) { *y = 1; }\nvoid run() { k<<<1, 1>>>(0); }");
        folder.expect("prepare", 0, "wrote");
        folder.lock()
    });
    assert_eq!(first, second);
    assert!(first.contains("cpp = \"k(int*)\"\nparams"), "{first}");
}
