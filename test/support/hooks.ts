export const TOKEN = "hook-token-0123456789abcdef";

/** A notification in the shape that Alertmanager's documentation gives. */
export function alert(name = "DiskFull", { status = "firing", summary = "Disk is 97% full" } = {}) {
  const labels = { alertname: name, instance: "db-1", severity: "critical" };
  return {
    receiver: "deskhand",
    status,
    alerts: [
      { status, labels, annotations: { summary }, startsAt: "2026-03-01T03:00:00Z", fingerprint: "9f" },
    ],
    groupLabels: { alertname: name },
    commonLabels: labels,
    commonAnnotations: { summary },
    externalURL: "http://alertmanager.example:9093",
    version: "4",
    groupKey: `{}:{alertname="${name}"}`,
    truncatedAlerts: 0,
  };
}

export async function sendHook(
  url: string | null,
  name: string,
  body: unknown,
  headers: Record<string, string> = { authorization: `Bearer ${TOKEN}` },
) {
  const response = await fetch(`${url}/hooks/${name}`, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
  return { code: response.status, ...((await response.json()) as any) };
}
