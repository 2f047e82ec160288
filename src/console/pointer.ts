import { useEffect, useState } from "preact/hooks";

export type Point = { x: number; y: number };

/** A finger that has lifted may come down again in the same place. */
const SECOND_TAP_MS = 3000;

let last: (Point & { at: number }) | null = null;
let touch = matchMedia("(hover: none)").matches;
let typed = false;
let overScreen = false;
const listeners = new Set<() => void>();

export function watchPointer(): void {
  const note = ({ type, clientX, clientY, pointerType, target }: PointerEvent): void => {
    touch = pointerType === "touch";
    const gone = type === "pointerleave" && !touch;
    last = gone ? null : { x: clientX, y: clientY, at: Date.now() };
    // The browser also reports an element that comes under a pointer at rest.
    if (type !== "pointerover") typed = false;
    overScreen = !gone && (target as Element).closest("main") !== null;
    for (const listener of listeners) listener();
  };
  const page = document.documentElement;
  for (const type of ["pointerover", "pointermove", "pointerdown", "pointerup"] as const)
    page.addEventListener(type, note, true);
  page.addEventListener("pointerleave", (event) => event.pointerType === "touch" || note(event));
  page.addEventListener("input", () => {
    typed = true;
  });
}

/** Where a press could come at any moment. */
export function pointerAt(): Point | null {
  return last && touch && Date.now() - last.at > SECOND_TAP_MS ? null : last;
}

export function isTouch(): boolean {
  return touch;
}

/** Whether the hands have gone to the keyboard since the pointer last moved. */
export function isTyping(): boolean {
  return typed;
}

/** A finger cannot be seen coming, so it always counts as near. */
export function isPointerNear(): boolean {
  return touch || overScreen;
}

/** Returns a function that removes the listener. */
export function onPointer(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function usePointerNear(): boolean {
  const [, setNear] = useState(isPointerNear);
  useEffect(() => onPointer(() => setNear(isPointerNear())), []);
  return isPointerNear();
}
