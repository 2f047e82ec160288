export const DELIMITERS = [",", ";", "\t", "|"];

/** People type a space after each separator, which would make the quotes that follow it literal. */
export function unpad(text: string, delimiter: string): string {
  return text.replace(new RegExp(`("[^"]*")|([${delimiter}]) +(?=")`, "g"), "$1$2");
}
