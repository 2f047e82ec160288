/** A regular expression's source that matches just this text. */
export function literally(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Matches a whole text, where `*` stands for any run of characters. */
export function wildcard(pattern: string): RegExp {
  return new RegExp(`^${pattern.split(/\*+/).map(literally).join(".*")}$`);
}
