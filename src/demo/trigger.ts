import type { JsonObject } from "../json/json.ts";
import type { ServiceEvent } from "../plugins/events.ts";
import type { Language } from "../text/language.ts";
import { sampleOnCall } from "./people.ts";

const SOURCE = "demo:alerts";

const WORDS = {
  en: {
    summary: "Payment callbacks are timing out",
    description: "12% of callbacks took over 30 seconds. (Sample alert, made up for the demo.)",
    stop: ".",
    labels: { alert: "Alert", severity: "Severity", host: "Host", details: "Details" },
  },
  zh: {
    summary: "支付回调大量超时",
    description: "12% 的回调耗时超过 30 秒。（示例告警，仅供演示。）",
    stop: "。",
    labels: { alert: "告警", severity: "级别", host: "主机", details: "详情" },
  },
};

/** Entries for the `triggers` key. The workflow needs no model. */
export function sampleTriggers(language: Language): Record<string, JsonObject> {
  const { labels, stop } = WORDS[language];
  const onCall = sampleOnCall(language);
  return {
    "sample-alerts": {
      on: SOURCE,
      when: 'body.status == "firing"',
      key: "body.groupKey",
      run: "/alert-triage",
      input: { alert: `body.commonAnnotations.summary + "${stop}\\n" + body.commonAnnotations.description` },
      show: {
        [labels.alert]: "body.commonAnnotations.summary",
        [labels.severity]: "body.commonLabels.severity",
        [labels.host]: "body.commonLabels.instance",
        [labels.details]: "body.commonAnnotations.description",
      },
      to: onCall.id,
      as: onCall.name,
    },
  };
}

/** As Alertmanager would send it. Its id is fixed, so a restart does not fire it again. */
export function sampleAlertEvent(language: Language): ServiceEvent {
  const { summary, description } = WORDS[language];
  const alertname = "SamplePaymentCallbackTimeouts";
  const labels = { alertname, severity: "critical", service: "payments", instance: "payments-1" };
  const annotations = { summary, description };
  return {
    source: SOURCE,
    id: "sample-alert",
    body: {
      version: "4",
      receiver: "deskhand",
      status: "firing",
      groupKey: `{}:{alertname="${alertname}"}`,
      groupLabels: { alertname },
      commonLabels: labels,
      commonAnnotations: annotations,
      alerts: [{ status: "firing", labels, annotations, startsAt: new Date().toISOString() }],
    },
  };
}
