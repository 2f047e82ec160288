import type { Run } from "../../store/records/run.ts";
import type { SharedServices } from "../services.ts";

export async function notesFor(
  _needs: SharedServices,
  _run: Run,
  _history: () => Promise<Run[]>,
): Promise<string | undefined> {
  return undefined;
}
