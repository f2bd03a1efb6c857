const assert = require("node:assert/strict");
const test = require("node:test");
const { analyze } = require("./analyze");

test("readings", () => {
  assert.deepEqual(analyze([3, 9, 4]), { peak: 9, count: 3, total: 16 });
});

test("negative readings", () => {
  assert.deepEqual(analyze([-5, -2]), { peak: -2, count: 2, total: -7 });
});

test("no readings", () => {
  assert.deepEqual(analyze([]), { peak: null, count: 0, total: 0 });
});
