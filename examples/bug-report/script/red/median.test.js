const assert = require("node:assert/strict");
const test = require("node:test");
const { median } = require("./median");

test("an even count gives the mean of the middle two", () => {
  assert.equal(median([4, 1, 3, 2]), 2.5);
});

test("numbers are ordered by value", () => {
  assert.equal(median([9, 10, 200]), 10);
});
