import { withDeadline } from "../../runtime/abort.ts";
import { reasonOf } from "../../runtime/errors.ts";
import { counted, error, type Finding, ok, partsOf, warning } from "../../runtime/findings.ts";
import { unreachedIn } from "../../runtime/unreached.ts";
import { send } from "./http.ts";
import type { ApiSource } from "./source.ts";

const PROBE_MS = 5_000;

export async function checkApi(source: ApiSource, signal: AbortSignal): Promise<Finding[]> {
  await source.connect();
  const { name } = source;
  const remedy = `Correct apis.${name} in deskhand.yaml, or its document.`;
  const tools = source.tools();
  if (!tools) return [error(...partsOf(source.health().detail ?? "", remedy))];

  const namesBy = new Map<string, string[]>();
  for (const each of source.unusable())
    namesBy.set(each.reason, [...(namesBy.get(each.reason) ?? []), `"${each.name}"`]);
  const unusable = [...namesBy].map(([reason, names]) => {
    const [why, mend] = partsOf(reason, "Leave it out of operations, or write a tool for it.");
    return warning(`API "${name}": ${names.join(", ")} cannot be used. ${why}`, mend);
  });
  if (tools.length === 0) return [error(`${name} offers no tool.`, remedy), ...unusable];
  const writes = tools.filter(({ effect }) => effect === "write").length;
  const offered = ok(
    `${name} offers ${counted(tools.length - writes, "read")} and ${counted(writes, "write")}.`,
  );
  const probes = await Promise.all(source.origins().map((origin) => probe(name, new URL(origin), signal)));
  return [offered, ...probes.flat(), ...unusable];
}

/** Any status will do. It calls no operation and sends no credentials. */
async function probe(name: string, url: URL, interrupt: AbortSignal): Promise<Finding[]> {
  const overdue = (): Error => new Error(`no answer in ${PROBE_MS / 1000} s`);
  try {
    await withDeadline(interrupt, PROBE_MS, overdue, (signal) =>
      send({ method: "OPTIONS", url, headers: {} }, { signal, mostBytes: 0 }),
    );
    return [];
  } catch (fault) {
    const why = unreachedIn(fault)?.reason ?? reasonOf(fault);
    return [
      error(
        `The API "${name}" cannot be reached at ${url.host} (${why}).`,
        `Start it, or correct apis.${name}.url.`,
      ),
    ];
  }
}
