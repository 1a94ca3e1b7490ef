// Numbers as people read them.

export const whole = (score) => score.toFixed(0);

export function signed(value, decimals = 2) {
  const size = Number(Math.abs(value).toFixed(decimals));
  return size ? `${value < 0 ? "−" : "+"}${size}` : "0";
}

export const metres = (value) => (value < 0.995 ? `${(value * 100).toFixed(0)}\u00a0cm` : `${value.toFixed(1)}\u00a0m`);

// No estimate is certain, so none is rounded to 0% or 100%.
export const chance = (share) => (share < 0.01 ? "<1%" : share > 0.99 ? ">99%" : `${whole(100 * share)}%`);
