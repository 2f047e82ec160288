import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Card, CardLine, Form } from "../../channel-api/card.ts";
import type { DecisionAnswer, DecisionRequest } from "../../http/api/shapes.ts";
import { useLocale, useSession } from "../context.ts";
import { request } from "../request.ts";
import { useAction } from "../resource.ts";
import { acceptPress } from "../steady.ts";
import { Changes } from "./changes.tsx";
import { Field } from "./form-field.tsx";
import { Icon } from "./icon.tsx";
import { Failure } from "./states.tsx";

export function CardView({ card, children }: { card: Card; children?: ComponentChildren }): VNode {
  const open = card.buttons.length > 0;
  const asks = open && card.kind === "question";
  return (
    <article
      class={`card${open ? " open" : ""}${asks ? " asks" : ""}`}
      aria-label={`${card.title} ${card.code}`}
    >
      <header>
        <Icon name={asks ? "question" : open ? "clock" : "audit"} />
        <h3 class="grow">{card.title}</h3>
        <code>{card.code}</code>
      </header>
      <div class="card-body">
        <p class="summary exact">{card.summary}</p>
        {card.kind === "list" ? (
          <Changes lines={card.args} />
        ) : (
          <Lines lines={card.args} kind={card.kind === "question" ? "numbered" : "args"} />
        )}
        <Lines lines={card.facts} kind="facts" />
        {card.link && /^https?:\/\//i.test(card.link.url) && (
          <a class="origin" href={card.link.url} target="_blank" rel="noreferrer">
            {card.link.label}
          </a>
        )}
      </div>
      <footer>
        <p class="status exact" aria-live="polite">
          {card.status}
        </p>
        {children}
      </footer>
    </article>
  );
}

/** A card that says why a run began. It waits for nobody, so it has no code and no buttons. */
export function Heading({ card }: { card: Card }): VNode {
  return (
    <article class="card" aria-label={card.title}>
      <header>
        <h3 class="grow exact">{card.title}</h3>
      </header>
      <div class="card-body">
        {card.summary && <p class="summary exact">{card.summary}</p>}
        <Lines lines={[...card.args, ...card.facts]} kind="" />
        {card.status && <p class="muted exact">{card.status}</p>}
      </div>
    </article>
  );
}

function Lines({ lines, kind }: { lines: CardLine[]; kind: string }): VNode | null {
  if (lines.length === 0) return null;
  return (
    <dl class={`lines ${kind}`}>
      {lines.map(({ label, value }, index) => (
        <div key={index}>
          <dt>{label}</dt>
          <dd class="exact">{value}</dd>
        </div>
      ))}
    </dl>
  );
}

interface DecidableProps {
  card: Card;
  mayApprove: boolean;
  onAnswer(answer: DecisionAnswer): Promise<void>;
  children?: ComponentChildren;
}

/** Every button shows to everyone: the server decides whose click counts, and says why one does not. */
export function DecidableCard({ card, mayApprove, onAnswer, children }: DecidableProps): VNode {
  const { words } = useLocale();
  const { session, refresh } = useSession();
  const { busy, error, run } = useAction();
  const [form, setForm] = useState<Form | null>(null);
  const [notice, setNotice] = useState("");
  const controls = useRef<HTMLDivElement>(null);
  const open = card.buttons.length > 0;

  useLayoutEffect(() => {
    if (notice || error) controls.current?.scrollIntoView({ block: "nearest" });
  }, [notice, error]);

  function closeForm(): void {
    setForm(null);
    // The focused control is about to go, which would send a keyboard back to the top of the page.
    controls.current?.focus({ preventScroll: true });
  }
  function decide(decision: DecisionRequest): Promise<void> {
    return run(async () => {
      setNotice("");
      const answer = await request<DecisionAnswer>(
        "POST",
        `approvals/${encodeURIComponent(card.approvalId)}/decision`,
        decision,
      );
      if (answer.form && !decision.values) return setForm(answer.form);
      if (answer.counted) closeForm();
      if (!answer.counted || answer.partly) setNotice(answer.notice);
      await Promise.all([onAnswer(answer), refresh()]);
    });
  }
  function accept(press: MouseEvent): boolean {
    if (acceptPress(press)) return true;
    press.preventDefault();
    setNotice(words.approvals.moved);
    return false;
  }
  // Above the buttons, since below them it could be seen only by scrolling them away.
  const notices = (
    <>
      {notice && (
        <p class="notice warn exact" role="alert">
          {notice}
        </p>
      )}
      <Failure error={error} />
    </>
  );
  return (
    <CardView card={card}>
      <div class="controls" ref={controls} tabIndex={-1}>
        {open && form ? (
          <DecisionForm form={form} busy={busy} onPress={accept} onSubmit={decide} onCancel={closeForm}>
            {notices}
          </DecisionForm>
        ) : (
          notices
        )}
        {open && !form && (
          <div class="row choices">
            {card.buttons.map(({ action, label }) => (
              <button
                key={action}
                type="button"
                class={(action === "approve" || action === "answer") && mayApprove ? "primary" : undefined}
                aria-disabled={busy}
                onClick={(press) => accept(press) && decide({ action })}
              >
                {label}
              </button>
            ))}
          </div>
        )}
        {open && !mayApprove && session.samplePeople.length > 0 && (
          <p class="muted small">{words.sample.fourEyes}</p>
        )}
        {children}
      </div>
    </CardView>
  );
}

function DecisionForm(props: {
  form: Form;
  busy: boolean;
  onSubmit(decision: DecisionRequest): void;
  onCancel(): void;
  onPress(press: MouseEvent): void;
  children: ComponentChildren;
}): VNode {
  const { form } = props;
  const element = useRef<HTMLFormElement>(null);
  // Of text, only what was typed is sent: a text area rewrites the line endings of what it merely shows.
  const [values, setValues] = useState<Record<string, string>>(() =>
    Object.fromEntries(form.fields.filter(({ options }) => options).map(({ name, value }) => [name, value])),
  );
  useLayoutEffect(() => {
    element.current?.scrollIntoView({ block: "nearest" });
    element.current?.querySelector<HTMLElement>("textarea, select, input")?.focus();
  }, []);
  function submit(event: Event): void {
    event.preventDefault();
    props.onSubmit({ action: form.action, values });
  }
  return (
    <form
      ref={element}
      class="stack"
      aria-label={form.title}
      onSubmit={submit}
      onKeyDown={({ key }) => key === "Escape" && props.onCancel()}
    >
      <div>
        <h4>{form.title}</h4>
        <p class="muted exact">{form.intro}</p>
      </div>
      {form.fields.map((field) => (
        <Field
          key={field.name}
          field={field}
          value={Object.hasOwn(values, field.name) ? (values[field.name] ?? "") : field.value}
          onChange={(value) => setValues({ ...values, [field.name]: value })}
        />
      ))}
      {props.children}
      <div class="row choices">
        <button type="submit" class="primary" aria-disabled={props.busy} onClick={props.onPress}>
          {form.submit}
        </button>
        <button type="button" onClick={props.onCancel}>
          {form.cancel}
        </button>
      </div>
    </form>
  );
}
