-- Folded stacks of one event, for some hosts and a range of time. Edit the first four values.
WITH
    '.*' AS wanted_hosts, -- a regular expression for the whole name
    'cpu-clock' AS wanted_event, -- with or without modifiers such as :u
    '2000-01-01 00:00:00' AS from_utc,
    '2100-01-01 00:00:00' AS before_utc
SELECT concat(folded, ' ', toString(sum(period)))
FROM samples
WHERE match(host, concat('^(', wanted_hosts, ')$'))
    AND (event = wanted_event OR event LIKE concat(wanted_event, ':%'))
    AND time >= toDateTime(from_utc, 'UTC')
    AND time < toDateTime(before_utc, 'UTC')
GROUP BY arrayStringConcat(
    arrayMap(name -> replaceAll(name, ';', ':'),
             arrayConcat(arrayFilter(name -> name != '[unknown]', [comm]), stack)), ';') AS folded
ORDER BY folded
FORMAT TabSeparatedRaw
