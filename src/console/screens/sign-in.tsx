import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useLocale } from "../context.ts";
import { Failure } from "../parts/states.tsx";
import { Brand, Switches } from "../parts/switches.tsx";
import { request } from "../request.ts";
import { useAction } from "../resource.ts";

export function SignIn({ error, onSignedIn }: { error: unknown; onSignedIn(): Promise<void> }): VNode {
  const words = useLocale().words.signIn;
  const [token, setToken] = useState("");
  const action = useAction();
  function submit(event: Event): void {
    event.preventDefault();
    void action.run(() => request("POST", "session", { token: token.trim() }).then(onSignedIn));
  }
  return (
    <main class="sign-in">
      <Brand />
      <form class="panel stack" onSubmit={submit}>
        <div>
          <h1>{words.title}</h1>
          <p class="muted">{words.lead}</p>
        </div>
        <Failure error={action.error ?? error} />
        <label class="field">
          <span>{words.token}</span>
          <input
            type="password"
            autocomplete="current-password"
            required
            value={token}
            onInput={({ currentTarget }) => setToken(currentTarget.value)}
          />
        </label>
        <button type="submit" class="primary" aria-disabled={action.busy}>
          {words.title}
        </button>
        <p class="muted aside">
          {words.beforeCommand}
          <code>/deskhand console</code>
          {words.betweenCommands}
          <code>/console</code>
          {words.afterCommand}
        </p>
      </form>
      <Switches />
    </main>
  );
}
