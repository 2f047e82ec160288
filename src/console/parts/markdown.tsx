import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { ComponentChildren, VNode } from "preact";
import { useMemo } from "preact/hooks";

/** Builds nodes from the lexer's tokens, so that no text is ever parsed as markup. */
export function Markdown({ text }: { text: string }): VNode {
  const content = useMemo(() => nodesOf(Lexer.lex(text, { gfm: true, breaks: true })), [text]);
  return <div class="markdown">{content}</div>;
}

function nodesOf(tokens: Token[]): ComponentChildren[] {
  return tokens.map((token) => nodeOf(token as MarkedToken));
}

function nodeOf(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p>{nodesOf(token.tokens)}</p>;
    case "heading":
      return token.depth <= 2 ? <h3>{nodesOf(token.tokens)}</h3> : <h4>{nodesOf(token.tokens)}</h4>;
    case "blockquote":
      return <blockquote>{nodesOf(token.tokens)}</blockquote>;
    case "list":
      return token.ordered ? (
        <ol start={Number(token.start)}>{nodesOf(token.items)}</ol>
      ) : (
        <ul>{nodesOf(token.items)}</ul>
      );
    case "list_item":
      return <li>{nodesOf(token.tokens)}</li>;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return tableOf(token);
    case "code":
      return <pre>{token.text}</pre>;
    case "codespan":
      return <code>{token.text}</code>;
    case "strong":
      return <strong>{nodesOf(token.tokens)}</strong>;
    case "em":
      return <em>{nodesOf(token.tokens)}</em>;
    case "del":
      return <del>{nodesOf(token.tokens)}</del>;
    case "hr":
      return <hr />;
    case "br":
      return <br />;
    case "link":
      return linkTo(token.href, nodesOf(token.tokens));
    case "image":
      return linkTo(token.href, token.text || token.href);
    case "escape":
      return token.text;
    case "text":
      return token.tokens ? nodesOf(token.tokens) : decodeEntities(token.raw);
    case "html":
      return token.block ? <p class="exact">{token.raw.trimEnd()}</p> : token.raw;
  }
}

function linkTo(href: string, label: ComponentChildren): ComponentChildren {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return label;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {label}
    </a>
  );
}

function tableOf({ header, rows }: Tokens.Table): VNode {
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {header.map((cell, index) => (
              <th key={index} scope="col" class={cell.align ?? undefined}>
                {nodesOf(cell.tokens)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {row.map((cell, index) => (
                <td key={index} class={cell.align ?? undefined}>
                  {nodesOf(cell.tokens)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

// The parser is given one entity at a time, which can hold no markup.
function decodeEntities(text: string): string {
  return text.replace(
    /&#?\w+;/g,
    (entity) => new DOMParser().parseFromString(`<body>${entity}`, "text/html").body.textContent ?? entity,
  );
}
