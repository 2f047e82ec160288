import type { VNode } from "preact";

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [460, 170, 56, 10, 146];

interface PlotProps {
  title: string;
  tone?: "bad";
  points: { label: string; value: number | null }[];
  show(value: number): string;
  /** The sizes in which the axis may count, smallest first, such as a second and a minute. */
  units?: number[];
}

export function Plot({ title, tone, points, show, units = [1] }: PlotProps): VNode {
  const most = Math.max(0, ...points.map(({ value }) => value ?? 0));
  const unit = units.findLast((size) => size <= most) ?? units[0] ?? 1;
  const step = roundStep(most / unit / 4) * unit;
  const steps = Math.max(1, Math.ceil(most / step));
  const y = (value: number): number => BOTTOM - (value / (step * steps)) * (BOTTOM - TOP);
  const slot = (WIDTH - LEFT - 12) / points.length;
  const bar = Math.min(slot * 0.66, 30);
  const labelEvery = Math.ceil(points.length / 5);
  return (
    <figure class={`panel plot ${tone ?? ""}`}>
      <figcaption>{title}</figcaption>
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={title}>
        {Array.from({ length: steps + 1 }, (_, index) => index * step).map((tick) => (
          <g key={tick}>
            <line x1={LEFT} x2={WIDTH} y1={y(tick)} y2={y(tick)} />
            <text x={LEFT - 8} y={y(tick) + 4} text-anchor="end">
              {show(tick)}
            </text>
          </g>
        ))}
        {points.map(({ label, value }, index) => {
          const x = LEFT + slot * (index + 0.5);
          const height = value ? Math.max(BOTTOM - y(value), 2) : 0;
          return (
            <g key={index}>
              <rect x={x - bar / 2} y={BOTTOM - height} width={bar} height={height} rx={2}>
                <title>{`${label}: ${show(value ?? 0)}`}</title>
              </rect>
              {(points.length - 1 - index) % labelEvery === 0 && (
                <text x={x} y={HEIGHT - 6} text-anchor="middle">
                  {label}
                </text>
              )}
            </g>
          );
        })}
      </svg>
    </figure>
  );
}

/** The first of 1, 2, 5, 10, 20… that is at least `least`. */
function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return ([1, 2, 5].find((factor) => factor * power >= least) ?? 10) * power;
}
