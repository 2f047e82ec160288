// A user's own tools that ask questions.
import { defineTool, z } from "deskhand";

const where = {
  question: "Which depot? Call 13812345678.",
  choices: [{ value: "n", label: "North" }, "South"],
};

const tool = (name, effect, more) =>
  defineTool({ name, effect, description: name, input: z.object({ depot: z.string().optional() }), ...more });

export const namesake = tool("ask_user", "read", { run: () => "mine" });

export default [
  tool("stock", "read", {
    run: async (_, { ask }) => [
      await ask(where).catch(() => "caught"),
      await ask({ question: "Which item?" }),
    ],
  }),
  tool("ship", "write", {
    resolve: async (_, { ask }) => ({ depot: await ask(where) }),
    preview: ({ depot }) => `Ship from ${depot}`,
    run: ({ depot }) => `shipped from ${depot}`,
  }),
  tool("ship_late", "write", { run: (_, { ask }) => ask(where) }),
];
