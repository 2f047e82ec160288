export const CONNECTIONS = "connections";

export function connectionCommand(
  action: "connect" | "disconnect" | "allow" | "disallow",
  name: string,
): string {
  return `/${CONNECTIONS} ${action} ${name}`;
}
