//! "Did you mean".

/// Longer names are compared by their start.
const COMPARED: usize = 96;

/// The edits that turn `typed` into `known`, if they are few enough for a slip. Case is ignored, and
/// swapping two neighbours is one edit.
pub fn distance(typed: &str, known: &str) -> Option<usize> {
    let [a, b] = [typed, known].map(|name| &name.as_bytes()[..name.len().min(COMPARED)]);
    let same = |i: usize, j: usize| a[i - 1].eq_ignore_ascii_case(&b[j - 1]);
    let mut two_above = [0; COMPARED + 1];
    let mut above: [usize; COMPARED + 1] = core::array::from_fn(|j| j);
    for i in 1..=a.len() {
        let mut row = [i; COMPARED + 1];
        for j in 1..=b.len() {
            row[j] = (above[j - 1] + !same(i, j) as usize).min(above[j] + 1).min(row[j - 1] + 1);
            if i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j) {
                row[j] = row[j].min(two_above[j - 2] + 1);
            }
        }
        (two_above, above) = (above, row);
    }
    Some(above[b.len()]).filter(|&edits| edits <= a.len().max(b.len()).max(3) / 3)
}

/// The known name that `typed` is most likely a slip for, or else one that it extends or cuts short.
pub fn nearest<'a>(typed: &str, known: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let slips = known.clone().filter_map(|name| Some((distance(typed, name)?, name)));
    let overlaps = |name: &&str| typed.len() >= 3 && (name.contains(typed) || typed.contains(name));
    match slips.min_by_key(|&(edits, _)| edits) {
        Some((_, name)) => Some(name),
        None => known.filter(overlaps).min_by_key(|name| name.len().abs_diff(typed.len())),
    }
}
