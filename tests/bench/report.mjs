// Holding figures to their goals.
import { setTimeout as sleep } from "node:timers/promises";

export function report(line, met) {
  console.log(`${met ? "ok  " : "MISS"} ${line}`);
  if (!met) process.exitCode = 1;
}

export async function until(condition, what) {
  for (const deadline = Date.now() + 60_000; !(await condition()); await sleep(20)) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
  }
}

export function quantile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(Math.floor(values.length * share), values.length - 1)];
}
