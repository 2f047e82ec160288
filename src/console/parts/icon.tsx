import type { VNode } from "preact";

const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18";

const PATHS = {
  chat: "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-7l-5 4v-4a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3",
  approvals: "M12 3 4.5 6v6c0 4.5 3.2 7.5 7.5 9 4.3-1.5 7.5-4.5 7.5-9V6zM9 12l2.2 2.2L15 10",
  runs: "M3 12h4l3-7 4 14 3-7h4",
  skills: "M13 3 5 13.5h6L10.5 21 19 10h-6z",
  tools: "M3 8h18v12H3zM9 8V4h6v4M3 13h18M9 12v3M15 12v3",
  overview: "M4 4v16h16M9 16v-4M13.5 16V7M18 16v-6",
  tickets: "M3 6h18v4a2 2 0 0 0 0 4v4H3v-4a2 2 0 0 0 0-4zM14 6v2M14 11v2M14 16v2",
  audit: "M5 3h14v18H5zM9 8h6M9 12h6M9 16h3",
  connections: "M9 3v5M15 3v5M6 8h12v3a6 6 0 0 1-12 0zM12 17v4",
  memory: "M6 3h12v18l-6-4.5L6 21z",
  schedules: "M4 6h16v15H4zM4 11h16M8.5 3v5M15.5 3v5",
  trigger: "M4 17h16l-2-3v-4a6 6 0 0 0-12 0v4zM10 20.5h4",
  menu: "M4 7h16M4 12h16M4 17h16",
  leave: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
  pause: `${RING}M10 9v6M14 9v6`,
  alert: `${RING}M12 8v5M12 16v.1`,
  clock: `${RING}M12 7v5l3 2`,
  check: "m5 12.5 4.5 4.5L19 7",
  close: "M6 6l12 12M18 6 6 18",
  clip: "M16 7v9a4 4 0 0 1-8 0V6a2.5 2.5 0 0 1 5 0v10a1 1 0 0 1-2 0V8",
  question: `${RING}M9.5 9.5a2.5 2.5 0 1 1 2.5 2.5v1.5M12 16.5v.1`,
  plus: "M12 5v14M5 12h14",
  send: "M12 19V5M6 11l6-6 6 6",
  back: "m14 6-6 6 6 6",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14M16 16l4.5 4.5",
  download: "M12 4v11M7 10l5 5 5-5M5 20h14",
  up: "M7 11v9H3v-9zM7 11l4-8c2 0 3 1.5 2.5 3.5L13 9h6a2 2 0 0 1 2 2.4l-1.4 7A2 2 0 0 1 17.6 20H7",
  down: "M7 13V4H3v9zM7 13l4 8c2 0 3-1.5 2.5-3.5L13 15h6a2 2 0 0 0 2-2.4l-1.4-7A2 2 0 0 0 17.6 4H7",
  tool: "m8 7-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14",
  turn: "m12 3 2.3 6.7L21 12l-6.7 2.3L12 21l-2.3-6.7L3 12l6.7-2.3z",
  system: "M3 5h18v11H3zM9 20h6M12 16v4",
  light:
    "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.4 1.4M17.6 17.6 19 19M5 19l1.4-1.4M17.6 6.4 19 5",
  dark: "M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
