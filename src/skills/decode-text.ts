import { isUtf8 } from "node:buffer";

export type Decoded = { text: string } | { line: number; message: string; remedy: string };

/** What Windows PowerShell's `>` and Notepad's "Unicode" begin a file with. */
const UTF_16: Record<string, string> = { "255,254": "utf-16le", "254,255": "utf-16be" };

/** The text of a file that a person saved, with `\n` for line ends, or else why it has none. */
export function decodeText(bytes: Uint8Array): Decoded {
  const encoding = UTF_16[bytes.subarray(0, 2).join()] ?? "utf-8";
  const text = new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, "\n");
  const lineWith = (sign: RegExp): number => text.split("\n").findIndex((line) => sign.test(line)) + 1;
  if (encoding === "utf-8" && (!isUtf8(bytes) || /^(.\0|\0.){2}/s.test(text))) {
    const remedy = "Save it with the encoding UTF-8.";
    return { line: lineWith(/[\ufffd\0]/), message: "The file is not UTF-8 text.", remedy };
  }
  return { text };
}
