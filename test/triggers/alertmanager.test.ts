// @module-tag slow
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { run, serve } from "../support/binary.ts";
import { eventually, strictSlack, watching } from "../support/bot.ts";
import { createDesk, type Desk } from "../support/desk.ts";
import { TOKEN } from "../support/hooks.ts";

const PROGRAM = "prometheus-alertmanager";
const isInstalled = !spawnSync(PROGRAM, ["--version"]).error;
if (!isInstalled) console.log(`Skipped: the test against a real Alertmanager. Install Debian's ${PROGRAM}.`);

async function startAlertmanager(desk: Desk, url: string) {
  const webhook = { url, http_config: { authorization: { credentials: TOKEN } } };
  const pace = { group_wait: "1ms", group_interval: "1s", repeat_interval: "1s" };
  const route = { receiver: "deskhand", group_by: ["alertname"], ...pace };
  desk.write("am.yml", stringify({ route, receivers: [{ name: "deskhand", webhook_configs: [webhook] }] }));
  const child = spawn(PROGRAM, [
    ...[`--config.file=${join(desk.dir, "am.yml")}`, `--storage.path=${join(desk.dir, "am")}`],
    ...["--web.listen-address=127.0.0.1:0", "--cluster.listen-address="],
  ]);
  onTestFinished(async () => void (child.kill("SIGKILL") && (await once(child, "close"))));
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  const address = await eventually(
    () => /address=(127\.0\.0\.1:[1-9]\d*)/.exec(log)?.[1] ?? expect.fail(log),
  );
  return (alerts: object[]) =>
    fetch(`http://${address}/api/v2/alerts`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(alerts),
    });
}

test.skipIf(!isInstalled)(
  "Alertmanager's alert becomes one thread, whose card acts once after kill -9",
  async () => {
    const slack = await strictSlack("http");
    const { sees, card, matching } = watching(slack);
    const alerts = {
      ...{ token: TOKEN, when: 'body.status == "firing"', key: "body.groupKey", window: "10m" },
      ...{
        run: "/alert-triage",
        input: { alert: "body.commonAnnotations.summary" },
        to: "slack:C1",
        as: "slack:U1",
      },
    };
    const desk = await createDesk({
      config: { triggers: { alerts }, knowledge: { folder: "./runbooks" } },
      files: { "runbooks/disk.md": "# Disk is nearly full\n\nRotate the logs on the database host first.\n" },
      env: slack.env,
    });
    const first = await serve(desk);
    const fire = await startAlertmanager(desk, `${first.url}/hooks/alerts`);
    const onHost = (instance: string) => ({
      labels: { alertname: "DiskFull", instance, severity: "critical" },
      annotations: { summary: "Disk is nearly full" },
    });
    expect((await fire([onHost("db-1")])).status).toBe(200);

    const request = await card("The trigger alerts");
    const heading = await sees(/Received \d+ times/);
    expect(heading.text).toMatch(/alertname: DiskFull.*instance: db-1/s);
    expect([request.thread, (await sees("Rotate the logs")).thread]).toEqual([heading.ts, heading.ts]);
    await first.kill();

    await fire([onHost("db-2")]);
    const second = await serve(desk, { env: { PORT: new URL(first.url).port } });
    slack.deliverTo(second.url);
    await Promise.all([1, 2].map(() => slack.click("U1", request, "Approve")));
    await sees("Approved by Mei Chen");
    expect((await sees(/The payload has changed.*db-2/s)).thread).toBe(heading.ts);
    expect(slack.messages("C1").filter(({ ts, thread }) => ts === thread)).toHaveLength(1);
    await expect.poll(() => matching("Result:")).toHaveLength(1);
    const { stdout } = await run(desk, ["audit", "export"]);
    expect(stdout.match(/"event":"execution"/g)).toHaveLength(1);
  },
);
