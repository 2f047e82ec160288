import type { Control, Said, SharedServices } from "../engine/services.ts";

export async function schedulesControl(
  _needs: SharedServices,
  _message: Said,
  _rest: string,
): Promise<Control | null> {
  return null;
}
