// The time is the standard library's, on behalf of one line of dedupe.
use std::collections::BTreeSet;

#[inline(never)]
fn dedupe(count: u64) -> usize {
    let mut seen = BTreeSet::new();
    for i in 0..count {
        seen.insert(i * 7919 % 100_003); // slow
    }
    seen.len()
}

fn main() {
    std::process::exit((dedupe(1_000_000 * std::env::args().count() as u64) == 1) as i32);
}
