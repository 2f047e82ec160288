import { readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import bytes from "bytes";
import { AppError, messageOf } from "../runtime/errors.ts";
import type { Limits } from "../runtime/limits.ts";
import type { Language } from "../text/language.ts";
import { TERMINAL_WORDING } from "../text/wording/terminal.ts";

/** An upload as JSON, which is all that the socket to a running server carries. */
export type EncodedFile = { name: string; base64: string };

/** The files that go with the next message. */
export class Attachments {
  readonly #files: EncodedFile[] = [];

  constructor(
    private readonly limits: Pick<Limits, "fileSize" | "filesPerMessage">,
    private readonly language: Language,
  ) {}

  get names(): string[] {
    return this.#files.map(({ name }) => name);
  }

  /** Adds all of them, or throws an `AppError` and adds none. */
  async add(paths: readonly string[]): Promise<void> {
    const { filesPerMessage } = this.limits;
    if (this.#files.length + paths.length > filesPerMessage)
      throw new AppError("too_many_files", TERMINAL_WORDING[this.language].tooMany(filesPerMessage));
    this.#files.push(...(await Promise.all(paths.map((path) => this.#read(path)))));
  }

  take(): EncodedFile[] {
    return this.#files.splice(0);
  }

  async #read(path: string): Promise<EncodedFile> {
    const say = TERMINAL_WORDING[this.language];
    const { fileSize } = this.limits;
    const explain = (error: NodeJS.ErrnoException): never => {
      const why = error.code === "ENOENT" ? say.noFile(path) : say.unreadable(path, messageOf(error));
      throw new AppError("file_unreadable", why);
    };
    const found = await stat(path).catch(explain);
    // A device or a pipe may never end.
    if (!found.isFile()) throw new AppError("file_unreadable", say.notAFile(path));
    if (found.size > fileSize)
      throw new AppError("file_too_large", say.tooLarge(path, bytes.format(fileSize) ?? ""));
    return { name: basename(path), base64: await readFile(path, "base64").catch(explain) };
  }
}
