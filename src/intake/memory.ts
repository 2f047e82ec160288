import type { Control, Said, SharedServices } from "../engine/services.ts";

export async function memoryControl(
  _needs: SharedServices,
  _message: Said,
  _rest: string,
): Promise<Control | null> {
  return null;
}

export async function rememberControl(
  _needs: SharedServices,
  _message: Said,
  _rest: string,
): Promise<Control | null> {
  return null;
}
