import type { VNode } from "preact";
import type { SkillList } from "../../http/api/shapes.ts";
import { useLocale } from "../context.ts";
import { Icon } from "../parts/icon.tsx";
import { Page } from "../parts/page.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { withQuery } from "../request.ts";
import { useResource } from "../resource.ts";

export function Skills(): VNode {
  const { words } = useLocale();
  const list = useResource<SkillList>("skills");
  return (
    <Page title={words.nav.skills} lead={words.skills.lead}>
      <Loaded from={list}>
        {({ skills, problems }) => (
          <>
            {problems.map(({ severity, file, line, message, remedy }, index) => (
              <div key={index} class={severity === "error" ? "notice bad" : "notice warn"}>
                <Icon name="alert" />
                <div class="grow">
                  <strong>{words.skills[severity]}</strong>{" "}
                  <code>
                    {file}:{line}
                  </code>
                  <p>
                    {message} {remedy}
                  </p>
                </div>
              </div>
            ))}
            {skills.length === 0 && <Empty icon="skills" {...words.skills.empty} />}
            <div class="grid">
              {skills.map((skill) => (
                <Skill key={skill.name} skill={skill} />
              ))}
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Skill({ skill }: { skill: SkillList["skills"][number] }): VNode {
  const words = useLocale().words.skills;
  const runs = (count: number, label: (count: number) => string, filter: Record<string, string>): VNode =>
    count === 0 ? (
      <span>{label(0)}</span>
    ) : (
      <a href={withQuery("#/runs", { skill: skill.name, ...filter })}>{label(count)}</a>
    );
  return (
    <article class="panel skill">
      <div class="row">
        <h2 class="grow">{skill.name}</h2>
        {skill.needsModel && <span class="badge">{words.needsModel}</span>}
      </div>
      <code>{skill.usage}</code>
      <p class="muted">{skill.description}</p>
      {skill.unavailable && <p class="notice warn small">{skill.unavailable}</p>}
      {skill.notices.map((notice) => (
        <p key={notice} class="notice warn small">
          {notice}
        </p>
      ))}
      <ul class="row tight" aria-label={words.tools}>
        {skill.tools.map(({ name, effect }) => (
          <li key={name} class={effect === "write" ? "badge warn" : "badge"}>
            {name}
            {effect !== "read" && ` · ${words[effect ?? "missing"]}`}
          </li>
        ))}
      </ul>
      <footer class="row muted small">
        <span class="grow">{words.period}</span>
        {runs(skill.runs, words.runs, {})}
        {runs(skill.failed, words.failed, { status: "failed" })}
        {runs(skill.unhelpful, words.unhelpful, { helpful: "false" })}
      </footer>
    </article>
  );
}
