/** An error as DingTalk reports it: `code` on the API host, `errcode` on the OAPI host. */
export class Refusal extends Error {
  status: number;
  code: string | number;
  /** The caller broke the contract, where otherwise it only met bad luck. */
  violation = false;

  constructor(code: string | number, message = String(code)) {
    super(message);
    this.code = code;
    this.status = String(code).startsWith("Forbidden.") ? 403 : 400;
  }
}

export function must(
  holds: unknown,
  rule: string,
  code: string | number = "invalidParameter",
): asserts holds {
  if (!holds) throw Object.assign(new Refusal(code, rule), { violation: true });
}

export const filled = (value: unknown): value is string => typeof value === "string" && value.trim() !== "";

export function serialised(value: unknown, name: string) {
  must(typeof value === "string", `${name} must be JSON in a string`);
  try {
    return JSON.parse(value);
  } catch {
    must(false, `${name} is not JSON`);
  }
}
