// The time is V8's, on behalf of one line of dedupe.
function dedupe(items) {
  let length = 0;
  for (let i = 0; i < 100000; i++)
    length += JSON.stringify(items).length; // slow
  return length;
}
dedupe(Array.from({ length: 30 }, (_, i) => ({ id: i })));
