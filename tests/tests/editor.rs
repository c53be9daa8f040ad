//! What a real rust-analyzer shows. `.ci/run` installs one and runs this.

use launch_config_tests::{UserCrate, fixture};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

const SOURCE: &str = r#"use cudarc::driver::LaunchConfig;
use launch_config::{Plan, args, launch_config};

#[launch_config(cc = ["8.6", "9.0"], regs = 64, smem = 2048)]
pub unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32], n: u32);

#[launch_config(cc = "8.6", block = 32 * 64)]
pub const TOO_LARGE: Plan;

#[launch_config(cc = "8.6")]
pub const ELEMENTWISE: Plan;

#[launch_config(cc = "8.6", regs = 65)]
pub fn blur(n: u32) -> LaunchConfig {
    let config = LaunchConfig::for_num_elems(n);
    config.grid_dim;
    let _ = LaunchConfig { shared_mem_bytes: n, block_dim: (256, 1, 1), ..config };
    config
}

#[launch_config(cc = "8.6", reg)]
pub fn half_typed(n: u32) {
    PLAN.
}

#[launch_config(from = "kernel.log", block = 1024, min_occupancy = 0)]
pub unsafe fn reverse();

pub fn pushes(b: &mut cudarc::driver::LaunchArgs<'_>, size: Size) {
    args!(b, wipe(&0_u64, &1_f32));
    args!(b, wipe(&0_u64, &size.));
    args!(b, wipe(&0_u64, &size.wi));
    args!(b, wipe_t);
}

pub struct Size {
    width: i32,
}

pub fn uses(_: Saxpy, _: Reverse) {
    let _ = (ELEMENTWISE, TOO_LARGE, blur(1));
}
"#;

struct Editor {
    server: Child,
    replies: BufReader<ChildStdout>,
    uri: String,
    last_id: u64,
}

impl Editor {
    fn open(user: &UserCrate) -> Editor {
        let mut command =
            user.command(std::env::var("RUST_ANALYZER").expect("RUST_ANALYZER names the program"));
        // It asks the registry about the standard library's own dependencies.
        let mut server = command
            .env_remove("CARGO_NET_OFFLINE")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (replies, root) =
            (BufReader::new(server.stdout.take().unwrap()), format!("file://{}", user.dir.display()));
        let mut editor = Editor { server, replies, uri: format!("{root}/src/lib.rs"), last_id: 0 };
        let capabilities = json!({ "experimental": { "serverStatusNotification": true }, "textDocument": { "diagnostic": {} } });
        // With no `cargo check`, all that shows is what shows as the user types.
        let options = json!({ "checkOnSave": false, "cachePriming": { "enable": false } });
        editor.ask(
            "initialize",
            json!({ "rootUri": root, "capabilities": capabilities, "initializationOptions": options }),
        );
        editor.send(json!({ "method": "initialized", "params": {} }));
        let document = json!({ "uri": editor.uri, "languageId": "rust", "version": 1, "text": SOURCE });
        editor.send(json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }));
        while editor.receive()["params"]["quiescent"] != true {}
        editor
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let text = message.to_string();
        write!(self.server.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{text}", text.len()).unwrap();
    }

    fn receive(&mut self) -> Value {
        let headers = self.replies.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
        let length = headers.filter_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok()).last();
        let mut body = vec![0; length.expect("the server is alive")];
        self.replies.read_exact(&mut body).unwrap();
        serde_json::from_slice(&body).unwrap()
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
        loop {
            let reply = self.receive();
            match reply["error"]["code"].as_i64() {
                _ if reply["id"] != self.last_id || reply.get("method").is_some() => {}
                // The server was still loading, and asks to be asked again.
                Some(-32801 | -32802) => return self.ask(method, params),
                Some(_) => panic!("{reply}"),
                None => return reply["result"].clone(),
            }
        }
    }

    /// Asks about the place just after the last `text` in the source.
    fn after(&mut self, method: &str, text: &str) -> Value {
        let before = &SOURCE[..SOURCE.rfind(text).unwrap() + text.len()];
        let position = json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().len() });
        self.ask(method, json!({ "textDocument": { "uri": self.uri }, "position": position }))
    }

    /// The text that each error underlines, and its first line.
    fn errors(&mut self) -> Vec<(&'static str, String)> {
        let report = self.ask("textDocument/diagnostic", json!({ "textDocument": { "uri": self.uri } }));
        let error = |error: &Value| {
            let number = |end: &str, part: &str| error["range"][end][part].as_u64().unwrap() as usize;
            let line = SOURCE.lines().nth(number("start", "line")).unwrap();
            let text = line.get(number("start", "character")..number("end", "character")).unwrap_or(line);
            (text, error["message"].as_str().unwrap().lines().next().unwrap().into())
        };
        let is_ours = |error: &&Value| error["severity"] == 1 && error["code"] != "syntax-error";
        let mut errors =
            Vec::from_iter(report["items"].as_array().unwrap().iter().filter(is_ours).map(error));
        errors.sort();
        errors
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

#[test]
#[ignore = "needs rust-analyzer, in RUST_ANALYZER, and the standard library's source"]
fn rust_analyzer_shows_errors_hovers_and_completions() {
    let user = UserCrate::new("edited", SOURCE);
    let log = std::fs::read_to_string(fixture("kernels.sm_86.log")).unwrap();
    user.write("kernel.log", &log);
    for name in ["launches.cu", "launch-config.lock"] {
        user.write(name, std::fs::read(fixture("launches").join(name)).unwrap());
    }
    let manifest = std::fs::read_to_string(user.dir.join("Cargo.toml")).unwrap();
    user.write("Cargo.toml", manifest + "[package.metadata.launch-config]\ncc = \"7.5 8.6\"\n");
    let mut editor = Editor::open(&user);

    // It underlines the first token of what rustc underlines.
    let expected = [
        ("&", "argument 2 is `f32`, but the kernel takes `int n`".to_string()),
        ("32", "a block of 2048 threads is over the limit of 1024".into()),
        ("LaunchConfig", "1024 threads need 73728 registers, but a block on cc 8.6 can have 65536".into()),
        ("reg", "unknown key `reg`; did you mean `regs`?".into()),
        (
            "wipe_t",
            "expected a builder and a call of a kernel, as in `args!(builder, saxpy(&a, x, y, &n))`".into(),
        ),
    ];
    assert_eq!(editor.errors(), expected);

    for (name, parts) in [
        (
            "_: Sax",
            &[
                "block 256 (chosen)",
                "cc 8.6: occupancy 66.7% (32 of 48 warps)",
                "cc 9.0: occupancy 50%",
                "64 a thread",
            ][..],
        ),
        ("(ELEMENT", &["cc 8.6: occupancy 100%", "`regs` is not given"]),
        (", blu", &["block 1024", "a block needs 73728"]),
        ("#[launch_con", &["smem_per_thread", "grid_stride"]),
    ] {
        let hover = editor.after("textDocument/hover", name)["contents"]["value"].to_string();
        assert!(parts.iter().all(|part| hover.contains(part)), "{hover}");
    }

    for (place, label) in [
        ("\n    config.", "shared_mem_bytes"),
        ("PLAN.", "with_block"),
        ("f32));\n    args!(b, wipe(&0_u64, &size.", "width"),
        ("size.wi", "width"),
        ("wipe_t", "wipe_twice"),
    ] {
        let completions = editor.after("textDocument/completion", place);
        assert!(
            completions["items"]
                .as_array()
                .unwrap()
                .iter()
                .any(|item| item["label"].as_str().unwrap().starts_with(label)),
            "{completions}"
        );
    }

    // The macro's process lives on, and must not answer from what it has read before.
    user.write("kernel.log", log.replace("Used 10 registers", "Used 80 registers"));
    let change = json!([{ "text": SOURCE.replace("min_occupancy = 0", "min_occupancy = 1") }]);
    editor.send(json!({ "method": "textDocument/didChange", "params": { "textDocument": { "uri": editor.uri, "version": 2 }, "contentChanges": change } }));
    assert!(
        editor.errors().iter().any(|(text, message)| *text == "1024" && message.contains("81920 registers"))
    );
}
