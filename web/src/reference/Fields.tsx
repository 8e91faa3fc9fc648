// The fields of a schema, with those of nested objects under each.
import type { VNode } from "preact";
import { Markdown } from "../ui/Markdown";
import { type Api, resolve, type Schema, typeOf } from "./openapi";

export function Fields({ api, schema }: { api: Api; schema: Schema }): VNode | null {
  const { properties = {}, required = [], oneOf = [], items, contentSchema } = resolve(api, schema);
  const inner = items ?? contentSchema;
  if (inner) return <Fields api={api} schema={inner} />;
  if (Object.keys(properties).length + oneOf.length === 0) return null;
  return (
    <ul class="fields">
      {Object.entries(properties).map(([name, field]) => (
        <li key={name}>
          <code>{name}</code>{" "}
          <small>
            {typeOf(api, field)}
            {required.includes(name) ? "" : ", optional"}
          </small>
          <Markdown text={resolve(api, field).description ?? ""} />
          <Fields api={api} schema={field} />
        </li>
      ))}
      {oneOf.map((choice, at) => (
        <li key={at}>
          <small>{at === 0 ? "Either" : "Or"}</small>
          <Fields api={api} schema={choice} />
        </li>
      ))}
    </ul>
  );
}
