import { strToU8, zipSync, zlibSync } from "fflate";

/** A pair is a label and its amount. As in a printed form, all amounts are drawn after all labels. */
export type PdfLine = string | [label: string, amount: string];

/** A PDF with no embedded font. A page with no lines is what a scan looks like. */
export function pdf(pages: PdfLine[][], options?: PdfOptions): Buffer {
  const streams = pages.map((lines) => {
    const y = (index: number) => 800 - index * 16;
    const labels = lines.map((line, at) => drawn(typeof line === "string" ? line : line[0], 50, y(at)));
    const amounts = lines.map((line, at) => (typeof line === "string" ? "" : drawn(line[1], 400, y(at))));
    return strToU8([...labels, ...amounts].join("\n"));
  });
  return pdfOfStreams(
    streams.map((stream) => zlibSync(stream)),
    options,
  );
}

/** The instructions that draw a text in Helvetica, or in a Chinese font if it is not ASCII. */
export function drawn(text: string, x: number, y: number): string {
  const [font, bytes] = /^[ -~]*$/.test(text)
    ? ["Latin", Buffer.from(text)]
    : ["Chinese", Buffer.from(text, "utf16le").swap16()];
  return `BT /${font} 10 Tf ${x} ${y} Td <${bytes.toString("hex")}> Tj ET`;
}

interface PdfOptions {
  /** Asks for a password that nobody knows. */
  locked?: boolean;
  /** PDF dictionaries, put on each page. */
  annotations?: string;
}

/** A PDF with one page for each deflated stream of instructions. */
export function pdfOfStreams(streams: Uint8Array[], { locked, annotations = "" }: PdfOptions = {}): Buffer {
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${streams.length} /Kids [${streams.map((_, at) => `${5 + at * 2} 0 R`).join(" ")}] >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    `<< /Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-H /DescendantFonts [
      << /Type /Font /Subtype /CIDFontType0 /BaseFont /STSong-Light
        /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >>
        /FontDescriptor << /Type /FontDescriptor /FontName /STSong-Light /Flags 6 >> >>] >>`,
    ...streams.flatMap((stream, at) => [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents ${6 + at * 2} 0 R /Annots [${annotations}]
        /Resources << /Font << /Latin 3 0 R /Chinese 4 0 R >> >> >>`,
      `<< /Length ${stream.length} /Filter /FlateDecode >>\nstream\n${Buffer.from(stream).toString("latin1")}\nendstream`,
    ]),
  ];
  let body = "%PDF-1.4\n";
  let index = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [at, object] of objects.entries()) {
    index += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  const key = `<${"ab".repeat(32)}>`;
  const lock = locked
    ? `/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >>`
    : "";
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R ${lock} >>\nstartxref\n${body.length}\n%%EOF\n`;
  return Buffer.from(body + index + trailer, "latin1");
}

/** A paragraph, a heading, an item of a numbered list, a table, or Word's own markup. */
export type WordBlock = string | { heading: string } | { item: string } | string[][] | { xml: string };

export function docx(blocks: WordBlock[], header = ""): Buffer {
  const paragraph = (text: string, properties = "") =>
    `<w:p><w:pPr>${properties}</w:pPr><w:r><w:t xml:space="preserve">${text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`)}</w:t></w:r></w:p>`;
  const row = (cells: string[]) =>
    `<w:tr>${cells.map((cell) => `<w:tc>${paragraph(cell)}</w:tc>`).join("")}</w:tr>`;
  const body = blocks.map((block) => {
    if (typeof block === "string") return paragraph(block);
    if (Array.isArray(block)) return `<w:tbl>${block.map(row).join("")}</w:tbl>`;
    if ("xml" in block) return block.xml;
    if ("heading" in block) return paragraph(block.heading, '<w:pStyle w:val="H1"/>');
    return paragraph(block.item, '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>');
  });
  const schemas = "http://schemas.openxmlformats.org";
  const part = (name: string, xml: string) =>
    strToU8(`<w:${name} xmlns:w="${schemas}/wordprocessingml/2006/main">${xml}</w:${name}>`);
  const files = {
    "[Content_Types].xml": strToU8(
      `<Types xmlns="${schemas}/package/2006/content-types"><Default Extension="xml" ContentType="application/xml"/></Types>`,
    ),
    "_rels/.rels": strToU8(
      `<Relationships xmlns="${schemas}/package/2006/relationships"><Relationship Id="r1" Type="${schemas}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/></Relationships>`,
    ),
    "word/document.xml": part("document", `<w:body>${body.join("")}</w:body>`),
    "word/header1.xml": part("hdr", paragraph(header)),
    "word/styles.xml": part(
      "styles",
      '<w:style w:type="paragraph" w:styleId="H1"><w:name w:val="heading 1"/></w:style>',
    ),
    "word/numbering.xml": part(
      "numbering",
      `<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:numFmt w:val="decimal"/></w:lvl></w:abstractNum>
       <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`,
    ),
  };
  return Buffer.from(zipSync(files, { level: 1 }));
}
