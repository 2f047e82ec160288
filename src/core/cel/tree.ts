import type { ASTNode } from "@marcbachmann/cel-js";

export const ORDERINGS: readonly string[] = ["<", "<=", ">", ">="];

export function childrenOf(node: ASTNode): ASTNode[] {
  if (node.op === "value") return [];
  return [node.args].flat(3).filter((part) => typeof part !== "string") as ASTNode[];
}

/** Writes a tree as source again. `dress` may put something around the source of each part. */
export function print(
  root: ASTNode,
  dress: (source: string, node: ASTNode, parent: ASTNode | null) => string = (source) => source,
): string {
  const part = (node: ASTNode, parent: ASTNode | null): string => dress(bare(node), node, parent);

  function bare(node: ASTNode): string {
    const list = (items: ASTNode[]): string => items.map((item) => part(item, node)).join(", ");
    const operand = (item: ASTNode): string =>
      isOperation(item) ? `(${part(item, node)})` : part(item, node);
    switch (node.op) {
      case "value":
      case "id":
        return node.input.slice(node.start, node.end);
      case ".":
      case ".?":
        return `${operand(node.args[0])}${node.op}${node.args[1]}`;
      case "[]":
      case "[?]":
        return `${operand(node.args[0])}${node.op.slice(0, -1)}${part(node.args[1], node)}]`;
      case "call":
        return `${node.args[0]}(${list(node.args[1])})`;
      case "rcall":
        return `${operand(node.args[1])}.${node.args[0]}(${list(node.args[2])})`;
      case "list":
        return `[${list(node.args)}]`;
      case "map":
        return `{${node.args.map(([key, value]) => `${operand(key)}: ${part(value, node)}`).join(", ")}}`;
      case "?:":
        return `${operand(node.args[0])} ? ${operand(node.args[1])} : ${part(node.args[2], node)}`;
      case "!_":
      case "-_":
        return `${node.op[0]}${operand(node.args)}`;
      default: {
        const [left, right] = node.args;
        // Brackets around each link of a long chain would pass the parser's limit on depth.
        return `${left.op === node.op ? part(left, node) : operand(left)} ${node.op} ${operand(right)}`;
      }
    }
  }

  return part(root, null);
}

function isOperation({ op }: ASTNode): boolean {
  return !["value", "id", ".", ".?", "[]", "[?]", "call", "rcall", "list", "map"].includes(op);
}
