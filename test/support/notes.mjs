// A read whose result holds someone else's words, and a secret that only its caller should learn.
import { defineTool, z } from "deskhand";

export const notesTool = (note) =>
  defineTool({
    name: "read_note",
    description: "Read a customer's note.",
    input: z.object({ topic: z.string().default("note") }),
    effect: "read",
    run: ({ topic }, { user }) => `secret/${user.id}/${topic}\n${note}`,
  });
