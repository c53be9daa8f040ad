//! Text as editors and shells save it, and its hash.

use launch_config_arch::Cc;
use std::borrow::Cow;
use twox_hash::XxHash64;

/// Reads UTF-8, or UTF-16 as PowerShell writes it, with or without a byte order mark.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.chunks_exact(2).map(|pair| unit([pair[0], pair[1]])).collect();
        Cow::Owned(String::from_utf16_lossy(&units))
    };
    match bytes {
        [0xef, 0xbb, 0xbf, rest @ ..] => String::from_utf8_lossy(rest),
        [0xff, 0xfe, rest @ ..] | rest @ [1..=0xff, 0, ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] | rest @ [0, 1..=0xff, ..] => utf16(rest, u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes),
    }
}

/// XXH64, in hexadecimal.
pub fn hash(bytes: &[u8]) -> String {
    format!("{:016x}", XxHash64::oneshot(0, bytes))
}

/// As nvcc names a target: `sm_86`, or `compute_90a`.
pub fn cc_name(prefix: &str, cc: Cc) -> String {
    format!("{prefix}_{}", cc.to_string().replace('.', ""))
}
