// Deep stacks of C++ and JIT code. Runs for the given seconds of CPU time.
const crypto = require('crypto');
const vm = require('vm');
const zlib = require('zlib');

const order = depth => ({
  id: Math.random().toString(36),
  parts: depth ? [order(depth - 1), order(depth - 1)] : [],
});
const seconds = () => (process.cpuUsage().user + process.cpuUsage().system) / 1e6;

for (let round = 0; seconds() < Number(process.argv[2]); round++) {
  const body = JSON.stringify(order(9));
  JSON.parse(body.replace(/"0\.(\w+)"/g, (_, digits) => `"${digits.toUpperCase()}"`));
  crypto.createHash('sha256').update(zlib.gzipSync(body)).digest();
  const rules = Array.from({length: 40}, (_, rule) =>
    `function rule${rule}(n) { let sum = 0; while (n--) sum += n * ${round + rule} % 7; return sum; } rule${rule}(300);`);
  vm.runInNewContext(rules.join('\n'));
}
