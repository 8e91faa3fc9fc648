// Text that nothing was tuned to: each run invents its own vocabulary, and uses it by Zipf's law.
import { createHash } from "node:crypto";

export const SEED = process.env.SEED ?? String(Date.now() % 1e6);
const LETTERS = "etaoinshrdlucmfwypvbgkéüñ";

let state = createHash("sha256").update(SEED).digest().readUInt32LE() % 2147483646;
state += 1;
export const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
export const between = (least, most) => least + Math.floor(random() * (most - least + 1));
export const anyOf = (items) => items[between(0, items.length - 1)];
export const times = (length, make) => Array.from({ length }, (_, at) => make(at));

const letter = () => LETTERS[Math.floor(random() ** 1.7 * LETTERS.length)];
const VOCABULARY = times(60_000, () => times(between(2, 11), letter).join(""));

export function words(fewest, most) {
  return times(between(fewest, most), () => VOCABULARY[Math.floor(VOCABULARY.length ** random()) - 1]).join(" ");
}

/** A payload for each route under the Office that simply records something. */
export const RECORDS = {
  "memory/record_learning": () => ({ title: words(3, 9), description: words(20, 120) }),
  "memory/record_decision": () => ({ title: words(3, 9), kind: "operational", rationale: words(10, 80) }),
  "memory/record_commitment": () => ({ description: words(8, 40), status: "proposed", amount: between(1, 900) }),
  "memory/sources": () => ({ kind: "note", title: words(3, 9), content: words(100, 500) }),
};
