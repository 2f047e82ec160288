import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { useLocale, useSession } from "../context.ts";
import { FileChip } from "../parts/file-chip.tsx";
import { Icon } from "../parts/icon.tsx";

export type Draft = { text: string; files: File[] };

interface ComposerProps {
  busy: boolean;
  /** Until `onSent`, the draft stays as it is. */
  onSend(draft: Draft, onSent: () => void): void;
}

export function Composer({ busy, onSend }: ComposerProps): VNode {
  const { words, format } = useLocale();
  const { chat } = words;
  const { hasModel, limits } = useSession().session;
  const [text, setText] = useState("");
  const [files, setFiles] = useState<File[]>([]);
  const [refusals, setRefusals] = useState<string[]>([]);
  const box = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const dragging = useDroppedFiles(attach);
  const empty = !text.trim() && files.length === 0;

  function attach(offered: File[]): void {
    const kept = [...files];
    const refused: string[] = [];
    for (const file of offered) {
      if (file.size > limits.fileSize) refused.push(chat.tooLarge(file.name, format.size(limits.fileSize)));
      else if (kept.length >= limits.files) refused.push(chat.tooMany(file.name, limits.files));
      else kept.push(file);
    }
    setFiles(kept);
    setRefusals(refused);
    box.current?.focus();
  }
  function remove(file: File): void {
    setFiles(files.filter((other) => other !== file));
    setRefusals([]);
    box.current?.focus();
  }
  function submit(event: Event): void {
    event.preventDefault();
    const tooLong = [...text].length > limits.messageChars;
    setRefusals(tooLong ? [chat.tooLong(format.number(limits.messageChars))] : []);
    if (empty || tooLong) return;
    onSend({ text, files }, () => {
      setText((now) => (now === text ? "" : now));
      setFiles((now) => now.filter((file) => !files.includes(file)));
    });
  }
  function onKeyDown(event: KeyboardEvent): void {
    // Enter also confirms a word in a Chinese input method, which Safari reports only as key code 229.
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== 229)
      submit(event);
  }
  function onPaste(event: ClipboardEvent): void {
    const pasted = event.clipboardData ? filesIn(event.clipboardData, limits.messageChars) : [];
    if (pasted.length === 0) return;
    event.preventDefault();
    attach(pasted);
  }
  return (
    <>
      {refusals.length > 0 && (
        <p class="notice bad exact" role="alert">
          {refusals.join("\n")}
        </p>
      )}
      <form class={dragging ? "composer dropping" : "composer"} onSubmit={submit}>
        {files.length > 0 && (
          <ul class="file-chips" aria-label={chat.attached}>
            {files.map((file, index) => (
              <FileChip key={index} name={file.name} size={file.size}>
                <button
                  type="button"
                  class="quiet"
                  aria-label={chat.remove(file.name)}
                  onClick={() => remove(file)}
                >
                  <Icon name="close" />
                </button>
              </FileChip>
            ))}
          </ul>
        )}
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ currentTarget }) => {
            attach([...(currentTarget.files ?? [])]);
            // Or picking the same file again would change nothing.
            currentTarget.value = "";
          }}
        />
        <button
          type="button"
          class="attach"
          title={chat.attach}
          aria-label={chat.attach}
          onClick={() => picker.current?.click()}
        >
          <Icon name="clip" />
        </button>
        <textarea
          ref={box}
          rows={1}
          aria-label={chat.message}
          placeholder={dragging ? chat.drop : hasModel ? chat.ask : chat.askCommand}
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
          onKeyDown={onKeyDown}
          onPaste={onPaste}
        />
        <button type="submit" class="primary" aria-label={chat.send} aria-disabled={busy || empty}>
          {busy ? <span class="spinner" /> : <Icon name="send" />}
        </button>
      </form>
    </>
  );
}

/** What a paste attaches. With none, its text goes into the box. */
function filesIn(clipboard: DataTransfer, mostChars: number): File[] {
  const text = clipboard.getData("text/plain");
  const hasCells = text.includes("\t");
  if (text.length > mostChars) return [new File([text], hasCells ? "pasted.tsv" : "pasted.txt")];
  // A spreadsheet adds a picture of the copied cells, and a file manager adds the name of the copied file.
  const isWords = hasCells || (text.trim() !== "" && clipboard.types.includes("text/html"));
  return isWords ? [] : [...clipboard.files];
}

/** Takes files from anywhere on the page, where the browser would open a near miss in place of the draft. */
function useDroppedFiles(onDrop: (files: File[]) => void): boolean {
  const [dragging, setDragging] = useState(false);
  const latest = useRef(onDrop);
  latest.current = onDrop;
  useEffect(() => {
    const events = ["dragover", "dragleave", "drop"] as const;
    const follow = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setDragging(event.type === "dragover");
      if (event.type === "drop") latest.current([...event.dataTransfer.files]);
    };
    for (const name of events) addEventListener(name, follow);
    return () => {
      for (const name of events) removeEventListener(name, follow);
    };
  }, []);
  return dragging;
}
