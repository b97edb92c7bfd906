-- The lines follow on standard input.
INSERT INTO samples FORMAT JSONEachRow
