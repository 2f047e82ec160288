import { z } from "zod";
import { AppError } from "../runtime/errors.ts";
import { withoutPastedSecrets } from "../text/sign-in-proofs.ts";
import { fitted } from "./fit.ts";
import { type Part, type Post, partsOf } from "./part.ts";
import { partsShape } from "./shape.ts";
import { mapWords } from "./words.ts";

// What is stored of the parts that a channel hands in, so that no channel needs limits of its own.

const MESSAGE_CHARS = 2_000_000;
const POST_CHARS = 200_000;

/** @throws `parts_invalid`, since a channel may be plain JavaScript. */
export function keptParts(parts: readonly Part[] = [], chars = MESSAGE_CHARS): Part[] {
  if (parts.length === 0) return [];
  const { data, error } = partsShape.safeParse(parts);
  if (data) return mapWords(fitted(data, chars), withoutPastedSecrets);
  const [issue] = error?.issues ?? [];
  const path = [
    "parts",
    ...(issue?.path ?? []),
    ...(issue?.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : []),
  ];
  throw new AppError(
    "parts_invalid",
    `A channel gave a message whose ${z.core.toDotPath(path)} is not valid. ${issue?.message}`,
  );
}

/** The posts since the last one that is `known`: what came before a run is already part of that run. */
export function keptPosts(posts: readonly Post[], known: readonly { key: string }[]): Post[] {
  const keys = new Set(known.map(({ key }) => key));
  return posts
    .slice(posts.findLastIndex(({ key }) => keys.has(key)) + 1)
    .map((post) => ({ key: post.key, author: post.author, parts: keptParts(partsOf(post), POST_CHARS) }));
}
