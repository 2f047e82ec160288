export const CONNECTIONS = "connections";

export function connectionCommand(action: "connect" | "disconnect", service: string): string {
  return `/${CONNECTIONS} ${action} ${service}`;
}
