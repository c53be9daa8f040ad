//! The README and the pages under `docs/` say what the product does.

use launch_config::arch::check::Lint;
use launch_config_tests::{UserCrate, double_path, fixture, root};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// What a snippet may use without importing it. It comes last, so that line numbers are the snippet's.
const PRELUDE: &str =
    "#[allow(unused_imports)] use {cudarc::driver::*, launch_config::*, std::result::Result};";

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

fn files(dir: impl AsRef<Path>) -> Vec<PathBuf> {
    let paths = fs::read_dir(root().join(dir)).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(path) } else { vec![path] }).collect()
}

fn pages() -> impl Iterator<Item = PathBuf> {
    let docs = files("docs").into_iter().filter(|path| path.extension().is_some_and(|kind| kind == "md"));
    docs.chain(["README.md", "CHANGELOG.md"].map(|name| root().join(name)))
}

/// The language and the text of each fenced block.
fn blocks() -> Vec<(String, String)> {
    let of_page = |page: String| {
        let blocks = page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
        Vec::from_iter(blocks.map(|(language, text)| (language.into(), text.into())))
    };
    pages().chain(["runtime/src/front.md".into()]).map(read).flat_map(of_page).collect()
}

/// The files that snippets name: a fatbin, the kernels and the lock of an example, and two more packages.
fn add_kernels(user: &UserCrate) {
    user.write("kernels.fatbin", fs::read(fixture("zstd.fatbin")).unwrap());
    for name in ["kernels/saxpy.cu", "kernels/saxpy.ptx", "src/with_nvrtc.rs", "launch-config.lock"] {
        user.write(name, read(Path::new("examples/prepared").join(name)));
    }
    for name in ["types.cu", "Cargo.toml", "launch-config.lock"] {
        user.write(&format!("scene/{name}"), read(fixture("locked").join(name)));
    }
    for name in ["defaults.cu", "Cargo.toml", "launch-config.lock"] {
        user.write(&format!("sums/{name}"), read(fixture("defaults").join(name)));
    }
    let manifest = read("examples/prepared/Cargo.toml");
    let settings = manifest.split("\n\n").find(|table| table.starts_with("[package.metadata")).unwrap();
    user.write("Cargo.toml", read(user.dir.join("Cargo.toml")) + settings);
}

fn is_program(snippet: &str) -> bool {
    snippet.contains("fn main(")
}

#[test]
fn each_snippet_compiles_or_prints_the_text_after_it() {
    let blocks = blocks();
    let snippets = Vec::from_iter(blocks.iter().enumerate().filter(|(_, (language, _))| language == "rust"));
    assert!(snippets.len() >= 5);
    for (index, (_, snippet)) in snippets.into_iter().filter(|(_, (_, snippet))| !is_program(snippet)) {
        let user = UserCrate::new("manual", &format!("{snippet}{PRELUDE}"));
        add_kernels(&user);
        let printed = user.cargo("check").into_iter().map(|diagnostic| diagnostic.rendered);
        let quoted = blocks.get(index + 1).filter(|(language, _)| language == "text");
        assert_eq!(
            String::from_iter(printed).trim(),
            quoted.map_or("", |(_, text)| text.trim()),
            "{snippet}"
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn each_program_prints_the_output_after_it_on_the_double() {
    let blocks = blocks();
    let programs = Vec::from_iter(blocks.windows(2).filter(|pair| is_program(&pair[0].1)));
    assert!(programs.len() >= 4);
    for pair in programs {
        let ((_, program), (language, quoted)) = (&pair[0], &pair[1]);
        let mut user = UserCrate::new("manual-program", "");
        add_kernels(&user);
        std::os::unix::fs::symlink(double_path(), user.dir.join("libcuda.so")).unwrap();
        user.env =
            vec![("LD_LIBRARY_PATH", user.dir.display().to_string()), ("CUDA_DOUBLE_CC", "8.6".into())];
        // The README's programs are pasted as they are.
        let prelude = if program.starts_with("use ") { "" } else { PRELUDE };
        assert_eq!((&**language, &user.run(&format!("{program}{prelude}"))), ("output", quoted), "{program}");
    }
}

#[test]
fn each_command_prints_what_is_quoted() {
    let transcripts = Vec::from_iter(blocks().into_iter().filter(|(language, _)| language == "console"));
    assert!(transcripts.len() >= 4);
    for (_, transcript) in transcripts {
        let (command, quoted) = transcript.split_once('\n').unwrap();
        let command = command.replace("$ launch-config", "$ cargo run --bin launch-config --");
        let arguments = command.strip_prefix("$ cargo ").unwrap().split(' ');
        let output = Command::new(env!("CARGO")).args(arguments).current_dir(root()).output().unwrap();
        let [printed, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        // A line with only `…` stands for lines that are left out. The marks hold the rest to both ends.
        format!("\u{2}{quoted}\u{3}").split("…\n").fold(&*format!("\u{2}{printed}\u{3}"), |rest, part| {
            rest.split_once(part)
                .unwrap_or_else(|| panic!("{command} does not print\n{part}but\n{rest}{errors}"))
                .1
        });
    }
}

#[test]
fn each_listed_message_is_one_that_a_test_expects() {
    let expected = ["tests/annotated", "tests/tests", "tests/ui"].into_iter().flat_map(files).map(read);
    let (expected, page) = (String::from_iter(expected), read("docs/diagnostics.md"));
    let tables = page.split("\n\n").filter(|table| table.starts_with("| message |"));
    let rows = Vec::from_iter(tables.flat_map(|table| table.lines().skip(2)));
    let messages = rows.iter().map(|row| row.split('|').nth(1).unwrap().trim());
    assert!(rows.len() >= 30);
    assert_eq!(Vec::from_iter(messages.filter(|message| !expected.contains(message))), [""; 0]);
}

#[test]
fn each_error_and_lint_is_listed() {
    macro_rules! names {
        ($($(#[$doc:meta])* $name:ident { $($fields:tt)* })*) => { [$(stringify!($name)),*] };
    }
    let (page, source) = (read("docs/diagnostics.md"), read("runtime/src/model/error.rs"));
    let others = source.split("#[non_exhaustive]\n").filter_map(|rest| rest.split_whitespace().next());
    let others = Vec::from_iter(others.filter(|word| word.starts_with(char::is_uppercase)));
    assert!(others.contains(&"Requirement"), "{others:?}");
    let lints = Lint::ALL.iter().map(|lint| lint.name());
    for name in launch_config::arch::with_faults!(names).into_iter().chain(others).chain(lints) {
        assert!(page.contains(&format!("`{name}`")), "{name}");
    }
}

#[test]
fn each_key_is_in_the_manual_and_in_the_attributes_own_docs() {
    let (page, rustdoc, snapshot) =
        (read("docs/keys.md"), read("macros/src/lib.rs"), read("tests/ui/fail/keys.stderr"));
    let keys = snapshot.lines().find_map(|line| line.split_once("the keys are ")).unwrap().1;
    for key in keys.split(", ").chain(["allow", "warn", "deny"]) {
        let mut first_cells = page.lines().filter_map(|line| line.split('|').nth(1));
        assert!(first_cells.any(|cell| cell.contains(&format!("`{key}`"))), "{key}");
        assert!([" =", "`", "("].iter().any(|end| rustdoc.contains(&format!("`{key}{end}"))), "{key}");
    }
}

/// What GitHub calls a heading in a link.
fn anchor(heading: &str) -> String {
    let kept = heading.replace(|letter: char| !letter.is_alphanumeric() && !" -_".contains(letter), "");
    kept.trim().to_lowercase().replace(' ', "-")
}

#[test]
fn each_link_and_source_file_exists() {
    for page in pages() {
        let text = read(&page);
        let prose = String::from_iter(text.split('`').step_by(2));
        let links = prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.starts_with("https:")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || {
                read(&target).lines().filter(|line| line.starts_with('#')).any(|line| anchor(line) == heading)
            };
            assert!(target.exists() && (heading.is_empty() || has_heading()), "{link} in {page:?}");
        }
        let is_source = |word: &&str| word.contains('/') && word.ends_with(".rs") && !word.contains(' ');
        // A path that starts with `src` is in the reader's own crate.
        for file in text.split('`').filter(is_source).filter(|file| !file.starts_with("src/")) {
            assert!(root().join(file).exists(), "{file} in {page:?}");
        }
    }
}
