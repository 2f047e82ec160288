import { options } from "preact";
import {
  isPointerNear,
  isTouch,
  isTyping,
  onPointer,
  type Point,
  pointerAt,
  watchPointer,
} from "./pointer.ts";

// A press must reach what it was aimed at. Every redraw passes through here before it is painted, so this
// holds whatever caused it: a card, a banner, a form or the chat's scrolling.

const BUTTONS = ".card .choices > button";
const SCROLLER = ".scroller, main";
/** How far a hand may slip between two clicks. */
const SLIP_PX = 16;
/** How long a finger may be on its way to a button that has gone. */
const REACTION_MS = 700;

type Places = Map<HTMLElement, DOMRect>;

let vacated: { button: HTMLElement; place: DOMRect; at: number }[] = [];
let lastPressed: Element | null = null;
/** Takes back the room that was added, once no pointer is near. */
let undo: (() => void)[] = [];

export function keepButtonsSteady(): void {
  watchPointer();
  options.debounceRendering = (render) => queueMicrotask(() => redraw(render));
  // A key that is held down would press again, or go on into the form that it opened.
  addEventListener("keydown", (event) => {
    if (event.repeat && event.key === "Enter" && (event.target as Element).closest(".card"))
      event.preventDefault();
  });
  onPointer(() => {
    if (isPointerNear()) return;
    for (const step of undo) step();
    undo = [];
  });
}

/** Whether a press on a card's button counts. It does not if a finger was heading for another that stood there. */
export function acceptPress({ currentTarget, clientX, clientY, detail }: MouseEvent): boolean {
  const byFinger = isTouch() && detail > 0;
  const strayed = recentlyVacated().some(
    ({ button, place }) => button !== currentTarget && covers(place, { x: clientX, y: clientY }),
  );
  if (byFinger && strayed) return false;
  lastPressed = (currentTarget as Element).parentElement;
  return true;
}

function redraw(render: () => void): void {
  const pointer = pointerAt();
  const under = pointer && document.elementFromPoint(pointer.x, pointer.y);
  const row = isTyping() ? null : under?.closest(".card")?.querySelector(".choices");
  const top = row?.getBoundingClientRect().top ?? 0;
  const before: Places = new Map(buttons().map((button) => [button, button.getBoundingClientRect()]));
  render();
  if (row?.isConnected) pin(row, top);
  if (pointer) stepAside(pointer, under, before);
  noteVacated(before);
}

/** Scrolls a row of buttons back to where it was, and adds room where the page is too short for that. */
function pin(row: Element, top: number): void {
  const shift = row.getBoundingClientRect().top - top;
  const scroller = row.closest(SCROLLER);
  const content = scroller?.firstElementChild;
  if (Math.abs(shift) < 1 || !scroller || !(content instanceof HTMLElement)) return;
  const wanted = scroller.scrollTop + shift;
  if (wanted < 0) addRoom(content, "margin-top", -wanted);
  else setRoom(content, "min-height", wanted + scroller.clientHeight);
  scroller.scrollTop = Math.max(0, wanted);
}

/** Opens a gap in a row of buttons where one would have come under the pointer. */
function stepAside(pointer: Point, underBefore: Element | null, before: Places): void {
  // The pointer may be on a menu or the composer, with buttons hidden behind it.
  const scroller = document.elementFromPoint(pointer.x, pointer.y)?.closest(SCROLLER);
  const wereInView = underBefore?.closest(SCROLLER) === scroller;
  for (const button of buttons().filter((button) => button.closest(SCROLLER) === scroller)) {
    const place = button.getBoundingClientRect();
    const was = wereInView && before.get(button);
    const expected = was && (covers(was, pointer) || !hasMoved(was, place));
    if (!expected && covers(place, pointer, SLIP_PX - 1))
      addRoom(button, "margin-left", pointer.x + SLIP_PX - place.left);
  }
}

function noteVacated(before: Places): void {
  vacated = recentlyVacated();
  for (const [button, place] of before) {
    const left = !button.isConnected || hasMoved(place, button.getBoundingClientRect());
    // Nobody is still heading for the buttons that they have just used.
    if (left && !lastPressed?.contains(button)) vacated.push({ button, place, at: Date.now() });
  }
}

function recentlyVacated(): typeof vacated {
  return vacated.filter(({ at }) => Date.now() - at < REACTION_MS);
}

function addRoom(element: HTMLElement, property: string, pixels: number): void {
  setRoom(element, property, (Number.parseFloat(element.style.getPropertyValue(property)) || 0) + pixels);
}

function setRoom(element: HTMLElement, property: string, pixels: number): void {
  if (!element.style.getPropertyValue(property)) undo.push(() => element.style.removeProperty(property));
  element.style.setProperty(property, `${pixels}px`);
}

function buttons(): HTMLElement[] {
  return [...document.querySelectorAll<HTMLElement>(BUTTONS)];
}

function hasMoved(from: DOMRect, to: DOMRect): boolean {
  return Math.hypot(to.left - from.left, to.top - from.top) >= 2;
}

function covers({ left, right, top, bottom }: DOMRect, { x, y }: Point, margin = 0): boolean {
  return x >= left - margin && x <= right + margin && y >= top - margin && y <= bottom + margin;
}
