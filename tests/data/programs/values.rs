// Enums with and without data, string slices, tuples and references.
use std::hint::black_box;

#[derive(Clone, Copy)]
enum Format {
    Json,
    Csv,
}

struct Job {
    rows: u32,
    limit: Option<i64>,
}

#[inline(never)]
fn consume(amount: i64) -> i64 {
    black_box(amount) + 1
}

#[inline(never)]
fn encode(format: Format, job: &Job, tenant: &str) -> i64 {
    let mut total: i64 = 0;
    let mut row: u32 = 0;
    while row < job.rows {
        total += consume(row as i64 + format as i64);
        row += 1;
    }
    match job.limit {
        Some(limit) => consume(total + limit),
        None => consume(tenant.len() as i64),
    }
}

fn main() {
    let first = Job { rows: 3, limit: Some(-9) };
    let second = Job { rows: 2, limit: None };
    consume(encode(black_box(Format::Csv), black_box(&first), black_box("acme")));
    consume(encode(black_box(Format::Json), black_box(&second), black_box("globex")));
}
