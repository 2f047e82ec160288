import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

interface Link {
  ends: Socket[];
  silent: boolean;
}

/** Stands in front of a Postgres. A connection that it silences stays open at both ends, and carries nothing ever again. */
export async function startDatabaseProxy(databaseUrl: string) {
  const url = new URL(databaseUrl);
  const target = { host: url.hostname, port: Number(url.port || 5432), allowHalfOpen: true, noDelay: true };
  const links = new Set<Link>();
  let swallowsNew = false;
  let trap: { statements: string[]; link?: Link; sprung(): void } | undefined;

  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const link: Link = { ends: [client], silent: swallowsNew };
    links.add(link);
    client.on("error", () => {});
    if (link.silent) return void client.resume();
    const postgres = connect(target).on("error", () => {});
    link.ends.push(postgres);
    for (const [from, to] of [link.ends, link.ends.toReversed()] as [Socket, Socket][]) {
      from.on("data", (data) => link.silent || to.write(data));
      from.on("end", () => link.silent || to.end());
      from.on("close", () => {
        if (!link.silent && links.delete(link)) to.end();
      });
    }
    client.on("data", (data) => {
      if (!trap || link.silent || (trap.link ?? link) !== link || !data.includes(trap.statements[0]!)) return;
      trap.link = link;
      trap.statements.shift();
      if (trap.statements.length > 0) return;
      link.silent = true;
      trap.sprung();
      trap = undefined;
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  url.host = `127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    url: url.href,
    /** Silences every open connection, and with `newToo` each new one until `admit`. */
    silence({ newToo = false } = {}) {
      swallowsNew = newToo;
      for (const link of links) link.silent = true;
    },
    admit() {
      swallowsNew = false;
    },
    /** Once one connection has sent these texts in turn, Postgres gets the last and its answer is lost. */
    loseAnswerTo: (...statements: string[]) =>
      new Promise<void>((sprung) => {
        trap = { statements, sprung };
      }),
    close() {
      server.close();
      for (const end of [...links].flatMap(({ ends }) => ends)) end.destroy();
    },
  };
}
