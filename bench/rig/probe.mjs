// Loaded into each measured process with --import. Answers every message from the parent with a reading.
let roundTrips = 0;
let embedded;

if (process.env.DATABASE_URL) {
  const { prototype } = (await import("pg")).default.Client;
  const { query } = prototype;
  prototype.query = function (...args) {
    roundTrips += 1;
    return query.apply(this, args);
  };
} else if (process.env.DESKHAND_DATA_DIR) {
  const { PGlite } = await import("@electric-sql/pglite");
  const { create } = PGlite;
  PGlite.create = async (...args) => {
    embedded = await create.apply(PGlite, args);
    return embedded;
  };
}

process.on("message", async ({ collect, sql }) => {
  if (collect) globalThis.gc();
  const { user, system } = process.cpuUsage();
  process.send({
    cpuMs: (user + system) / 1000,
    peakMb: process.resourceUsage().maxRSS / 1024,
    rssMb: process.memoryUsage.rss() / 2 ** 20,
    heapMb: process.memoryUsage().heapUsed / 2 ** 20,
    handles: process.getActiveResourcesInfo().length,
    roundTrips,
    rows: sql && (await embedded.query(sql)).rows,
  });
});
process.channel.unref();
