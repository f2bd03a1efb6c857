const assert = require("node:assert/strict");
const test = require("node:test");
const { median } = require("./median");

test("an even count gives the mean of the middle two", () => {
  assert.equal(median([4, 1, 3, 2]), 2.5);
});
