// Splits frames that are too long for the socket, and joins the ones that arrive split.
import {
  type Batch,
  type Bye,
  MAX_FRAME,
  type Part,
  type ProxyFrame,
  type ViewerFrame,
} from "../generated/floor";
import { newKey } from "../state/keys";

/** JSON text grows to at most three bytes a UTF-16 unit when it is quoted again; the rest is for the envelope. */
const PIECE = Math.floor((MAX_FRAME - 200) / 3);

export function split(frame: ViewerFrame): string[] {
  const json = JSON.stringify(frame);
  if (new TextEncoder().encode(json).length <= MAX_FRAME) return [json];
  const pieces: string[] = [];
  for (let start = 0; start < json.length;) {
    const insidePair = (json.codePointAt(start + PIECE - 1) ?? 0) > 0xffff;
    const end = start + PIECE - (insidePair ? 1 : 0);
    pieces.push(json.slice(start, end));
    start = end;
  }
  const id = newKey();
  return pieces.map((data, index) =>
    JSON.stringify({ type: "part", id, index, count: pieces.length, data } satisfies Part),
  );
}

/** Returns a reader that takes each frame's text and gives back a batch once one is whole. */
export function joiner(): (text: string) => Batch | Bye | undefined {
  let pending = { id: "", pieces: new Map<number, string>() };
  return (text) => {
    const frame = JSON.parse(text) as ProxyFrame;
    if (frame.type !== "part") return frame;
    // A batch that is left unfinished shows as a gap in `seq`.
    if (frame.id !== pending.id) pending = { id: frame.id, pieces: new Map() };
    const pieces = pending.pieces.set(frame.index, frame.data);
    if (pieces.size < frame.count) return undefined;
    pending = { id: "", pieces: new Map() };
    return JSON.parse(Array.from({ length: frame.count }, (_, index) => pieces.get(index)).join("")) as Batch;
  };
}
