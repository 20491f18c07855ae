// Names and numbers as people read them.

const words = (name) => name.replaceAll("_", " ");
const percent = (share) => `${(share * 100).toFixed(1)}%`;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function dollars(amount) {
  return `$${amount > 0 && amount < 1 ? amount.toPrecision(2) : amount.toFixed(2)}`;
}

function duration(seconds) {
  if (seconds < 0.001) return "under 1 ms";
  return seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`;
}
