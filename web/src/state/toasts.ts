// Short messages about what just happened.
import { signal } from "@preact/signals";

interface Toast {
  text: string;
  tone: "good" | "bad";
}

export const toasts = signal<Toast[]>([]);

export function dismiss(gone: Toast): void {
  toasts.value = toasts.value.filter((shown) => shown !== gone);
}

export function toast(text: string, tone: Toast["tone"] = "good"): void {
  const added = { text, tone };
  toasts.value = [
    ...toasts
      .peek()
      .filter((shown) => shown.text !== text)
      .slice(-2),
    added,
  ];
  setTimeout(() => dismiss(added), tone === "bad" ? 12_000 : 4_000);
}
