import type { Request, RequestHandler } from "express";
import multer, { MulterError } from "multer";
import type { Upload } from "../../channel-api/channel.ts";
import { MEBIBYTE, sizeText } from "../../runtime/body.ts";
import type { Limits } from "../../runtime/limits.ts";
import { HttpError } from "./needs.ts";
import { wordingOf } from "./request.ts";

/** For a form's text and framing, as much as a JSON body may take. */
const TEXT_BYTES = MEBIBYTE;

/** Reads a `multipart/form-data` body, and leaves any other alone. */
export function formBody({ fileSize, filesPerMessage: files }: Limits): RequestHandler {
  const limits = { fileSize, files, fields: 10, fieldSize: TEXT_BYTES, fieldNestingDepth: 0 };
  const parse = multer({ limits, defParamCharset: "utf8" }).array("file");
  return (request, response, next) => {
    const say = wordingOf(request);
    const tooLarge = (): HttpError =>
      new HttpError(413, "too_large", say.filesTooLarge(files, sizeText(fileSize)));
    if (Number(request.get("Content-Length")) > files * fileSize + TEXT_BYTES) throw tooLarge();
    parse(request, response, (error?: unknown) => {
      if (!error) return next();
      const code = error instanceof MulterError ? error.code : "";
      if (code === "LIMIT_FILE_SIZE" || code === "LIMIT_FILE_COUNT") return next(tooLarge());
      if (code === "LIMIT_FIELD_VALUE") return next(new HttpError(413, "too_large", say.tooLarge));
      next(new HttpError(400, "bad_request", say.badForm));
    });
  };
}

export function uploadsIn({ files }: Request): Upload[] {
  return (Array.isArray(files) ? files : []).map(({ originalname, mimetype, buffer }) => ({
    name: originalname,
    mediaType: mimetype,
    bytes: buffer,
  }));
}
