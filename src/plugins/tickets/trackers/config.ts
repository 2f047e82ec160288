import { z } from "zod";
import { duration } from "../../../runtime/duration.ts";
import { webAddress } from "../../../runtime/web-address.ts";

export const KINDS = ["jira", "redmine", "github", "gitlab", "linear"] as const;

export type Kind = (typeof KINDS)[number];

/** What people call the tickets that are in no tracker, as in `local:12`. */
export const LOCAL = "local";

const PUBLIC_ADDRESSES: Partial<Record<Kind, string>> = {
  github: "https://api.github.com",
  gitlab: "https://gitlab.com",
  linear: "https://api.linear.app",
};

/** These stand before the colon of an identity already. */
const TAKEN_NAMES = /^(local|email|slack|dingtalk|client|terminal)$/i;

const word = z
  .union([z.string(), z.int()], "write a name")
  .pipe(z.coerce.string<string | number>().trim().min(1));
const words = z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(word));

const TOKEN = `give the tracker's API token, such as \${TRACKER_TOKEN}`;

const trackerConfig = z
  .strictObject({
    kind: z
      .string(`use one of ${KINDS.join(", ")}`)
      .toLowerCase()
      .pipe(z.enum(KINDS, `use one of ${KINDS.join(", ")}`)),
    url: webAddress
      .refine((url) => /^\w+:\/\/[^@?#]*$/.test(url), "leave out any user name, password, query and #")
      .optional(),
    token: z
      .string(TOKEN)
      .trim()
      .regex(/^[!-~]+$/, `${TOKEN}, with no spaces`),
    /** Jira Cloud's token belongs to this address. */
    email: z.email("give the e-mail address of the token's account").optional(),
    projects: words.default([]),
    every: duration.prefault("5m"),
    private: z.union([z.boolean(), z.stringbool()], "use true or false").default(false),
    roles: words.refine((roles) => roles.length > 0, "name at least one role, or remove the key").optional(),
  })
  .superRefine(({ kind, url, email, projects }, context) => {
    const report = (key: string, message: string): void =>
      context.addIssue({ code: "custom", path: [key], message });
    if (!url && !PUBLIC_ADDRESSES[kind]) report("url", `give the address at which you open ${kind}`);
    if (email && kind !== "jira") report("email", "remove it; only Jira Cloud needs one");
    if (!email && kind === "jira" && /\.atlassian\.(net|com)(\/|$)/i.test(url ?? ""))
      report("email", "Jira Cloud needs the e-mail address of the token's account");
    if (
      kind === "github" &&
      !(projects.length > 0 && projects.every((name) => /^[\w.-]+\/[\w.-]+$/.test(name)))
    )
      report("projects", "list the repositories, such as [acme/support]");
    if (kind === "gitlab" && projects.length === 0)
      report("projects", "list the projects by their paths, such as [acme/support]");
  })
  .transform(({ url, ...rest }) => ({
    ...rest,
    url: (url ?? PUBLIC_ADDRESSES[rest.kind] ?? "").replace(/\/+$/, ""),
  }));

export const trackersConfig = z
  .record(z.string(), trackerConfig, "give each tracker a name, such as ops: { kind: redmine, … }")
  .superRefine((trackers, context) => {
    const names = Object.keys(trackers).map((name) => name.toLowerCase());
    for (const [index, name] of Object.keys(trackers).entries()) {
      const report = (message: string): void => context.addIssue({ code: "custom", path: [name], message });
      if (!/^\p{L}[\p{L}\p{N}_-]{0,31}$/u.test(name))
        report("name it with up to 32 letters, digits, _ and -, starting with a letter");
      else if (TAKEN_NAMES.test(name) || names.indexOf(name.toLowerCase()) < index)
        report("this name is taken; choose another");
    }
  })
  .default({});

export type TrackersConfig = z.output<typeof trackersConfig>;

/** `url` has no slash at its end. */
export type TrackerSettings = TrackersConfig[string] & { name: string };

/** What a trigger's `on` calls it. */
export function sourceOf({ name }: TrackerSettings): string {
  return `tracker:${name}`;
}
