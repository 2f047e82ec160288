/** The names of variables and settings that hold secrets. */
export const SECRET_NAME = /token|secret|passw|(api|private).?key|_key$|credential|authorization|cookie/i;

/** Puts the mark in place of each secret. The longest goes first, since it may hold a shorter one. */
export function blanking(secrets: readonly string[], mark: string): (text: string) => string {
  const longestFirst = [...new Set(secrets)].sort((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((rest, secret) => rest.replaceAll(secret, mark), text);
}
