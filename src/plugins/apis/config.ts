import { z } from "zod";
import { SECRET_NAME } from "../../text/blank.ts";
import { callTimeout, headersConfig, serviceUrl } from "../../tools/remote/config.ts";

const DOCUMENT = "give the path or the URL of the OpenAPI document, such as ./billing.yaml";
const LIST = 'write a list of operations, such as [getInvoice, "POST /invoices"]';
const PARAMETERS = "write a list of path parameters, such as [id, file_path]";
const operationNames = z.array(z.string(LIST).trim().min(1, LIST), LIST);
const url = serviceUrl("https://billing.example/v1");

export function isWebAddress(place: string): boolean {
  return /^https?:\/\//i.test(place);
}

/** One entry of `apis`. */
export const apiConfig = z.strictObject({
  openapi: z
    .string(DOCUMENT)
    .trim()
    .min(1, DOCUMENT)
    .superRefine((place, context) => {
      const issue = isWebAddress(place) && url.safeParse(place).error?.issues[0];
      if (issue) context.addIssue({ code: "custom", message: issue.message });
    }),
  url: url.optional(),
  headers: headersConfig.default({}),
  operations: operationNames.min(1, LIST),
  readOnly: operationNames.default([]),
  writes: operationNames.default([]),
  idempotent: operationNames.default([]),
  allowSlash: z.array(z.string(PARAMETERS), PARAMETERS).default([]),
  timeout: callTimeout.optional(),
});

export type ApiConfig = z.output<typeof apiConfig>;

/** What only a header or a query calls a secret, as in `X-Auth`, `key` and `sig`. */
const SHORT_SECRET_NAME = /auth(?!or$)|key|pass|sig|session|^code$/i;

function isCredential(name: string): boolean {
  return SECRET_NAME.test(name) || SHORT_SECRET_NAME.test(name);
}

/** The headers and query values that go with every call, apart by whether their names suggest a secret. */
export function settingsOf({ headers, url }: ApiConfig): { secrets: string[]; others: string[][] } {
  const settings = [...Object.entries(headers), ...(url ? new URL(url).searchParams : [])];
  return {
    secrets: settings.filter(([name]) => isCredential(name)).map(([, value]) => value),
    others: settings.filter(([name]) => !isCredential(name)),
  };
}
