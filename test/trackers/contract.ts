import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { trackerChecks } from "../../src/plugins/tickets/trackers/checks.ts";
import { connect, TRACKER_KINDS } from "../../src/plugins/tickets/trackers/kinds.ts";
import { ToolError, UnknownOutcome } from "../../src/tools/tool.ts";
import type { Backstage } from "../support/trackers/backstage.ts";
import { useDesk } from "../tickets/desk.ts";
import { connected } from "./connected.ts";

const signal = new AbortController().signal;
const HOSTILE = '/close\n"quotes" <b>&amp; 中文 😀 {code} \\n';

/** What every tracker must do. `open` gives one with no tickets, and stops it when the test ends. */
export function trackerContract(name: string, open: () => Promise<Backstage>, { skip = false } = {}) {
  describe.skipIf(skip)(`${name} keeps the tracker contract`, { tags: ["slow"] }, () => {
    const store = useDesk();
    async function start(config?: (backstage: Backstage) => object) {
      const backstage = await open();
      return { backstage, ...(await connected(store.db, backstage, config?.(backstage))) };
    }

    test("triggers hear once of what people change, and never of what the bot wrote", async () => {
      const { backstage, watch, news, call, shown } = await start();
      const old = await backstage.add({ title: "Old", description: "Tray 2", label: "office" });
      await watch();
      expect(await news()).toEqual([]);
      const ticketNo = await backstage.add({ title: "New", description: "Tray 3" });
      await backstage.retitle(old, "Older");
      expect((await news()).sort()).toEqual(["created New", "updated Older title"]);

      await call("assign_ticket", { ticketNo, assignee: backstage.mei.name });
      await call("comment_on_ticket", { ticketNo, comment: "On it" });
      await call("close_ticket", { ticketNo });
      await call("create_ticket", { title: "Ours", project: backstage.projects.main }, { language: "zh" });
      await call("create_ticket", { title: "Ours too", project: backstage.projects.main });
      expect(await news({ full: true })).toEqual([]);
      expect(await shown()).toHaveLength(4);
    });

    test("a pull keeps what people need of each ticket, and the tracker's flag says what is closed", async () => {
      const { backstage, sync, shown, status } = await start();
      const { statuses, projects } = backstage;
      const first = await backstage.add({
        title: "A 打印机 <b>",
        description: "Tray 2",
        assigned: true,
        label: "office",
      });
      await backstage.comment(first, "Looked at it");
      await backstage.setStatus(await backstage.add({ title: "B", project: "second" }), "done");
      const reopened = await backstage.add({ title: "C" });
      await backstage.setStatus(reopened, "done");
      await backstage.setStatus(reopened, "open");
      if (statuses.dropped) await backstage.setStatus(await backstage.add({ title: "D" }), "dropped");
      await backstage.add({ title: "Elsewhere", project: "outside" });
      await sync();

      const [a, b, c, ...rest] = await shown();
      expect(a).toMatchObject({
        ...{
          number: first,
          title: "A 打印机 <b>",
          description: "Tray 2",
          state: "open",
          status: statuses.open,
        },
        ...{ project: projects.main, labels: ["office"], assignee: backstage.mei.name, resolvedAt: null },
        url: expect.stringMatching(/^https?:\/\/\S+$/),
        comments: [{ author: expect.stringMatching(/./), at: expect.any(String), text: "Looked at it" }],
      });
      expect(a!.assignees![0]!.keys.length).toBeGreaterThan(0);
      expect(Math.abs(Date.now() - a!.createdAt!.getTime())).toBeLessThan(600_000);
      expect(b).toMatchObject({
        state: "done",
        project: projects.second,
        resolvedAt: expect.any(Date),
        assignee: null,
      });
      expect(c).toMatchObject({ state: "open", resolvedAt: null });
      expect(rest).toMatchObject(
        statuses.dropped ? [{ title: "D", state: "dropped", resolvedAt: expect.any(Date) }] : [],
      );
      expect(await status()).toMatchObject({ asOf: expect.any(String), error: null, pulling: null });
    });

    test("it lists only what changed since a time on its own clock", async () => {
      const { backstage, settings, sync, titles } = await start();
      await backstage.add({ title: "Old" });
      const changed = await backstage.add({ title: "Before" });
      await sync();
      // Its times may be whole seconds.
      await sleep(1100);
      const tracker = connect(settings, { signal, patienceMs: 0 });
      const { now } = await tracker.identify();
      await backstage.retitle(changed, "After");
      const project = (await tracker.projects()).find(({ key }) => key === backstage.projects.main)!;
      expect(await tracker.page(project, now, null)).toMatchObject({
        tickets: [{ title: "After" }],
        next: null,
      });
      await sync();
      expect(await titles()).toEqual(["After", "Old"]);
    });

    test("a pull that was cut off goes on from its page, and an edit on the way loses nothing", async () => {
      const { backstage, proxy, sync, cutOffAfterAPage, titles, status } = await start();
      const numbers = [];
      for (let count = 0; count < backstage.overAPage; count++)
        numbers.push(await backstage.add({ title: `T${count}` }));
      await cutOffAfterAPage();
      const { read } = (await status()).pulling!;
      expect(read).toBeLessThan(backstage.overAPage);

      await backstage.retitle(numbers[0]!, "Edited");
      const reads: number[] = [];
      proxy.spoil({
        when: () => true,
        times: Infinity,
        before: async () => reads.push((await status()).pulling?.read ?? -1),
      });
      await sync({ comments: false });
      expect(reads).toContain(backstage.overAPage);
      expect(reads.slice(0, reads.indexOf(backstage.overAPage)).every((count) => count === read)).toBe(true);
      expect(await titles()).toHaveLength(backstage.overAPage);
      expect(await titles()).toContain("Edited");
    });

    test("moves and deletions are followed", async () => {
      const { backstage, sync, shown, call } = await start();
      const [moved, left, deleted] = [
        await backstage.add({ title: "Moved" }),
        await backstage.add({ title: "Left" }),
        await backstage.add({ title: "Deleted" }),
      ];
      await backstage.add({ title: "Stays" });
      await sync();
      const number = await backstage.move(moved, "second");
      await backstage.move(left, "outside");
      await backstage.remove(deleted);
      await sync({ full: true });
      expect(await shown()).toMatchObject([
        { title: "Moved", number, project: backstage.projects.second },
        { title: "Stays" },
      ]);
      expect((await call("query_ticket_status", { ticketNo: moved })).data).toMatchObject({
        ticketNo: number,
      });
      await expect(call("query_ticket_status", { ticketNo: deleted })).rejects.toThrow("There is no ticket");
    });

    test("what is private is left out, unless the config asks for it", async ({ skip }) => {
      const { backstage, sync, titles, call } = await start();
      if (!backstage.hasPrivate.tickets) skip();
      await backstage.add({ title: "Secret", private: true });
      const [later, plain] = [
        await backstage.add({ title: "Secret later" }),
        await backstage.add({ title: "Plain" }),
      ];
      await backstage.comment(plain, "For all");
      if (backstage.hasPrivate.comments) await backstage.comment(plain, "Secret note", { private: true });
      await sync();
      await backstage.makePrivate(later);
      await sync();
      expect(await titles()).toEqual(["Plain"]);
      expect((await call("query_ticket_status", { ticketNo: plain })).markdown).toContain("For all");
      expect(JSON.stringify(await store.all())).not.toContain("Secret");

      const open = await connected(store.db, backstage, { settings: { private: true } });
      await open.sync();
      expect(await open.titles()).toEqual(["Plain", "Secret", "Secret later"]);
    });

    test("a token that expires at any request never empties the store", async () => {
      const { backstage, proxy, sync, titles, status, call } = await start();
      const number = await backstage.add({ title: "A" });
      await backstage.add({ title: "B", project: "second" });
      await sync();
      proxy.requests.length = 0;
      await sync({ full: true });
      const { asOf } = await status();
      // The last requests come after the tickets have been counted as seen.
      for (const after of [0, 1, 2, 3].filter((count) => count < proxy.requests.length - 1)) {
        let passed = 0;
        proxy.spoil({ when: () => passed++ >= after, times: Infinity, expireToken: true });
        await expect(sync({ acceptLoss: true })).rejects.toThrow();
        expect(await titles()).toEqual(["A", "B"]);
        expect(await status()).toMatchObject({ asOf, error: expect.stringMatching(/./) });
        proxy.mend();
      }
      proxy.spoil({ when: () => true, times: Infinity, expireToken: true });
      await expect(sync()).rejects.toThrow("did not accept the token");
      expect((await call("query_ticket_status", { ticketNo: number })).data.title).toBe("A");
      expect(await titles()).toEqual(["A", "B"]);
      proxy.mend();
      await sync();
      expect((await status()).error).toBeNull();
    });

    test("a rate limit is waited out", async () => {
      const { backstage, proxy, sync, titles } = await start();
      await backstage.add({ title: "A" });
      proxy.spoil({ when: () => true, answer: backstage.rateLimit });
      await sync();
      const [refused, next] = proxy.requests;
      expect(next!.at - refused!.at).toBeGreaterThanOrEqual(950);
      expect(await titles()).toEqual(["A"]);
    });

    test("the tools create, comment, assign, move and close, and link to the result", async () => {
      const { backstage, propose, call, shown } = await start(({ mei }) => ({
        people: { mei: ["slack:U1"] },
        accounts: { mei: [`ops:${mei.login}`] },
      }));
      const { statuses, mei, omar, projects } = backstage;
      const made = await call("create_ticket", {
        title: "VPN 断了",
        description: HOSTILE,
        project: projects.main,
        assignee: "omar",
      });
      const { ticketNo, url } = made.data;
      expect(made.markdown).toBe(`Created **[${ticketNo}](${url})** VPN 断了`);
      expect(await backstage.see(ticketNo)).toMatchObject({
        title: "VPN 断了",
        status: statuses.open,
        assignee: omar.name,
      });

      await call("comment_on_ticket", { ticketNo, comment: HOSTILE });
      expect(await backstage.see(ticketNo)).toMatchObject({
        status: statuses.open,
        comments: [expect.stringContaining("中文 😀")],
      });

      await backstage.retitle(ticketNo, "VPN is down");
      const assign = await propose("assign_ticket", { ticketNo, assignee: "me" });
      expect(assign.card).toContain(`"VPN is down": ${omar.name} → ${mei.name}`);
      expect((await backstage.see(ticketNo)).assignee).toBe(omar.name);
      expect((await assign.run()).markdown).toContain(`](${url})`);
      expect((await backstage.see(ticketNo)).assignee).toBe(mei.name);
      expect((await call("search_tickets", { assignee: "me" })).data.total).toBe(1);

      if (statuses.underWay) {
        await call("change_ticket_status", { ticketNo, status: statuses.underWay.toLowerCase() });
        expect((await backstage.see(ticketNo)).status).toBe(statuses.underWay);
      }
      await expect(propose("change_ticket_status", { ticketNo, status: "Nowhere" })).rejects.toThrow(
        'cannot go to "Nowhere"',
      );
      await call("close_ticket", { ticketNo });
      expect((await backstage.see(ticketNo)).status).toBe(statuses.done);
      expect(await shown()).toMatchObject([{ state: "done", assignee: mei.name }]);
      await expect(propose("close_ticket", { ticketNo })).rejects.toThrow("already closed");

      await call("change_ticket_status", { ticketNo, status: statuses.open });
      if (!statuses.dropped) return;
      await call("close_ticket", { ticketNo, outcome: "dropped" });
      expect((await backstage.see(ticketNo)).status).toBe(statuses.dropped);
    });

    test('"me" is found by a verified address, and never by a name in chat', async () => {
      const { backstage, propose } = await start();
      const { name, email } = backstage.mei;
      const args = { ticketNo: await backstage.add({ title: "A" }), assignee: "me" };
      await expect(propose("assign_ticket", args, { user: { id: "slack:U9", name } })).rejects.toThrow(
        "could not find your account",
      );
      if (!email) return;
      const user = { id: "slack:U1", name: "M", email: email.toUpperCase() };
      expect((await propose("assign_ticket", args, { user })).args.assignee).toBe(name);
    });

    test("a lost response is looked up, and nothing is sent twice", async () => {
      const { backstage, proxy, isWrite, propose } = await start();
      const ticketNo = await backstage.add({ title: "A" });
      for (const [tool, args] of [
        ["create_ticket", { title: "B", project: backstage.projects.main }],
        ["comment_on_ticket", { ticketNo, comment: "Once" }],
        ["assign_ticket", { ticketNo, assignee: backstage.omar.name }],
        ["close_ticket", { ticketNo }],
      ] as const) {
        const write = await propose(tool, args);
        proxy.requests.length = 0;
        proxy.spoil({ when: isWrite, lose: "response" });
        const { data } = await write.run();
        // As after a crash, and as when a person wrongly says that it did not happen.
        expect((await write.run({ repeat: true })).data.ticketNo).toBe(data.ticketNo);
        expect((await write.run({ callId: "a retry" })).data.ticketNo).toBe(data.ticketNo);
        expect(proxy.requests.filter(isWrite), tool).toHaveLength(1);
      }
      expect(await backstage.titles()).toEqual(["A", "B"]);
      expect(await backstage.see(ticketNo)).toMatchObject({
        ...{ assignee: backstage.omar.name, status: backstage.statuses.done },
        comments: [expect.stringContaining("Once")],
      });
    });

    test("a lost write that is not found stays unknown, unless the tracker takes a key", async () => {
      const { backstage, settings, proxy, isWrite, propose } = await start();
      const write = await propose("create_ticket", { title: "A", project: backstage.projects.main });
      proxy.spoil({ when: isWrite, lose: "request" });
      await expect(write.run()).rejects.toThrow(UnknownOutcome);
      const { takesKey } = TRACKER_KINDS[settings.kind];
      if (takesKey) await write.run({ repeat: true });
      else await expect(write.run({ repeat: true })).rejects.toThrow(UnknownOutcome);
      expect(await backstage.titles()).toEqual(takesKey ? ["A"] : []);
    });

    test("a write that is refused says that nothing changed", async () => {
      const { backstage, proxy, isWrite, propose } = await start();
      const ticketNo = await backstage.add({ title: "A" });
      const write = await propose("close_ticket", { ticketNo });
      proxy.spoil({ when: isWrite, expireToken: true });
      await expect(write.run()).rejects.toThrow(ToolError);
      await backstage.remove(ticketNo);
      await expect(write.run()).rejects.toThrow(ToolError);
    });

    test("doctor names the account and its projects, a wrong token and a wrong project", async () => {
      const { backstage, settings, proxy, isWrite } = await start();
      const examine = async (more: object) =>
        [await trackerChecks([{ ...settings, ...more }])[0]!.run(signal)].flat();
      const findings = await examine({});
      expect(findings[0]).toMatchObject({
        status: "ok",
        message: expect.stringContaining(backstage.projects.second),
      });
      expect(findings.filter(({ status }) => status === "warning" || status === "error")).toEqual([]);
      expect(await examine({ token: "a-wrong-token" })).toMatchObject([
        { status: "error", message: expect.stringContaining("did not accept the token") },
      ]);
      expect(await examine({ projects: [`${backstage.projects.main}X`] })).toMatchObject([
        { status: "error", message: expect.stringContaining(`${backstage.projects.main}X`) },
      ]);
      expect(proxy.requests.filter(isWrite)).toEqual([]);
    });
  });
}
