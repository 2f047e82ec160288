import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useLocale } from "../context.ts";
import { useAction } from "../resource.ts";
import { Failure } from "./states.tsx";

interface Props {
  label: string;
  question: string;
  /** What would go, in its own words. */
  subject: string;
  act(): Promise<unknown>;
}

/** A button for what cannot be undone. It asks first, in a dialog that lists moving behind it cannot shift. */
export function ConfirmButton(props: Props): VNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <button type="button" onClick={() => setAsking(true)}>
        {props.label}
      </button>
      {asking && <Question {...props} onClose={() => setAsking(false)} />}
    </>
  );
}

function Question({ label, question, subject, act, onClose }: Props & { onClose(): void }): VNode {
  const { words } = useLocale();
  const { busy, error, run } = useAction();
  const dialog = useRef<HTMLDialogElement>(null);
  const close = (): void => dialog.current?.close();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class="panel" aria-label={question} onClose={onClose}>
      <div class="stack">
        <h2>{question}</h2>
        <p class="exact">{subject}</p>
        <Failure error={error} />
        <div class="row">
          <button type="button" onClick={close}>
            {words.cancel}
          </button>
          <button
            type="button"
            class="danger"
            aria-disabled={busy}
            onClick={() => run(() => act().then(close))}
          >
            {label}
          </button>
        </div>
      </div>
    </dialog>
  );
}
