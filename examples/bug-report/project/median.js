function median(numbers) {
  const sorted = [...numbers].sort();
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

module.exports = { median };
