// What an agent's nameplate and speech bubble say, and how large that makes them.
import type { Agent } from "../../generated/floor";
import { statusOf } from "../../state/floor";
import type { Figure } from "../crew/figure";
import { type Content, textWidth } from "./label";

export interface Sized extends Content {
  width: number;
  height: number;
}

interface Plates {
  full: Sized;
  brief: Sized;
  bubble: Sized | null;
}

/** How long speech stays when the gateway gives no `until`. */
const SPEECH_MS = 6_000;
const BUBBLE_WIDTH = 190;

const made = new WeakMap<Agent, { kind: string; status: string; plates: Plates }>();

export function speechEnd({ agent, spokeAt }: Figure): number {
  return agent.speech?.text ? (agent.speech.until ?? spokeAt + SPEECH_MS) : 0;
}

function bubble({ id, speech }: Agent): Sized | null {
  if (!speech) return null;
  const title = speech.text.slice(0, 160);
  const run = textWidth(title, "500 12px");
  const lines = run <= BUBBLE_WIDTH ? 1 : Math.min(3, Math.ceil(run / (BUBBLE_WIDTH - 30)));
  const width = Math.min(BUBBLE_WIDTH, lines === 1 ? run : Math.ceil(run / lines) + 36);
  return { kind: "bubble", title, agentId: id, width: width + 22, height: lines * 15 + 12 };
}

export function platesOf({ agent, condition, selected, speaking, stale }: Figure): Plates {
  const kind = ["plate", condition, selected && "selected", speaking && "speaking", stale && "stale"]
    .filter(Boolean)
    .join(" ");
  const status = speaking && condition === "fine" ? "speaking" : statusOf(agent);
  const known = made.get(agent);
  if (known?.kind === kind && known.status === status) return known.plates;

  const line = (agent.error?.message ?? agent.task?.title ?? "").slice(0, 120);
  const shared = { title: agent.name.slice(0, 60), progress: agent.progress, agentId: agent.id };
  const name = Math.min(110, textWidth(shared.title, "700 12px"));
  const heading = name + 6 + Math.min(100, textWidth(status, "600 11px"));
  const urgent = condition === "failed" || condition === "waiting" || speaking;
  const plates = {
    full: {
      ...shared,
      kind,
      status,
      line,
      width: 40 + Math.max(heading, Math.min(150, textWidth(line, "450 11px"))),
      height: line ? 36 : 26,
    },
    brief: {
      ...shared,
      kind: `${kind} brief`,
      status: urgent ? status : "",
      width: 33 + (urgent ? heading : name),
      height: 22,
    },
    bubble: bubble(agent),
  };
  made.set(agent, { kind, status, plates });
  return plates;
}
