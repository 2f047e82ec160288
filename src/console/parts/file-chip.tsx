import type { ComponentChildren, VNode } from "preact";
import { useLocale } from "../context.ts";
import { Icon } from "./icon.tsx";

type Props = { name: string; size: number | null; children?: ComponentChildren };

export function FileChip({ name, size, children }: Props): VNode {
  const { format } = useLocale();
  return (
    <li class="file-chip">
      <Icon name="clip" />
      <bdi class="clip" title={name}>
        {name}
      </bdi>
      {size !== null && <small>{format.size(size)}</small>}
      {children}
    </li>
  );
}
