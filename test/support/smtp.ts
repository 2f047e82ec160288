import { simpleParser } from "mailparser";
import { SMTPServer } from "smtp-server";
import { onTestFinished } from "vitest";

export const SMTP_PASSWORD = "p@ss/w0rd#of-the-test";

type Fault = "dropAtRecipient" | "dropAfterData" | "refuseMessage" | "stallAfterData";

const refusal = (message: string, responseCode: number) =>
  Object.assign(new Error(message), { responseCode });

/** A real SMTP server on loopback. It wants a password, and has no mailbox whose name starts with "nobody". */
export async function startSmtp(fault?: Fault) {
  const received: { envelope: string[]; mail: any }[] = [];
  const drop = () => {
    for (const connection of server.connections) connection._socket.destroy();
  };
  const server = new SMTPServer({
    disabledCommands: ["STARTTLS"],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 50,
    onAuth: ({ username, password }, _, done) =>
      password === SMTP_PASSWORD ? done(null, { user: username }) : done(refusal(`Wrong: ${password}`, 535)),
    onRcptTo({ address }, _, done) {
      if (fault === "dropAtRecipient") drop();
      else done(address.startsWith("nobody") ? refusal("No such mailbox", 550) : null);
    },
    async onData(stream, { envelope }, done) {
      const mail = await simpleParser(stream).catch(() => null);
      if (!mail) return done(refusal("The message broke off", 451));
      if (fault === "refuseMessage") return done(refusal("Looks like spam", 554));
      received.push({ envelope: envelope.rcptTo.map(({ address }) => address), mail });
      if (fault === "dropAfterData") drop();
      else if (fault !== "stallAfterData") done();
    },
  });
  server.on("error", () => {});
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => new Promise<void>((resolve) => server.close(resolve)));
  const urlWith = (password: string) =>
    `smtp://bot:${encodeURIComponent(password)}@127.0.0.1:${server.server.address().port}`;
  return { received, urlWith, config: { smtp: urlWith(SMTP_PASSWORD), from: "Deskhand <bot@example.test>" } };
}
