-- The samples of a fleet, as `perfdrill export --samples --fleet --format jsonl` writes them.
CREATE TABLE IF NOT EXISTS samples
(
    file String,
    event String,
    time_ns Nullable(UInt64),
    comm String,
    pid Nullable(UInt32),
    tid Nullable(UInt32),
    cpu Nullable(UInt16),
    period UInt64,
    dso String,
    symbol String,
    stack Array(String),
    count UInt64,
    host String,
    build_id String,
    unix_ns Nullable(UInt64),
    -- A sample that does not know its time of day takes that of its loading.
    time DateTime MATERIALIZED
        toDateTime(ifNull(intDiv(unix_ns, 1000000000), toUInt64(toUInt32(now()))))
)
ENGINE = MergeTree
PARTITION BY toYYYYMMDD(time)
ORDER BY (event, host, time)
