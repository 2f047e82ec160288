import type { SharedServices } from "../engine/services.ts";

export async function onScheduleDue(_needs: SharedServices, _id: string): Promise<void> {}
