// The parts of an OpenAPI document that the reference shows, and how to read a schema in it.

export interface Schema {
  $ref?: string;
  type?: string | string[];
  format?: string;
  description?: string;
  enum?: unknown[];
  default?: unknown;
  minimum?: number;
  maximum?: number;
  maxLength?: number;
  items?: Schema;
  contentSchema?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  allOf?: Schema[];
  oneOf?: Schema[];
}

export interface Body {
  description?: string;
  content?: Record<string, { schema?: Schema }>;
}

export interface Operation {
  tags?: string[];
  summary?: string;
  description?: string;
  parameters?: { name: string; in: string; required?: boolean; description?: string; schema?: Schema }[];
  requestBody?: Body;
  responses: Record<string, Body>;
}

export interface Api {
  info: { title: string; version: string; description?: string };
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
}

/** The schema with its reference followed and the parts of an `allOf` put together. */
export function resolve(api: Api, { $ref, allOf = [], ...own }: Schema): Schema {
  // An optional value is written as a choice between null and the value itself.
  const choices = own.oneOf?.filter(({ type }) => type !== "null");
  if (choices?.length === 1) return resolve(api, { ...own, oneOf: undefined, allOf: choices });
  const named = api.components.schemas[$ref?.split("/").at(-1) ?? ""];
  const parts = [...[named ?? [], allOf].flat().map((part) => resolve(api, part)), own];
  return {
    ...parts.reduce((all, part) => ({ ...all, ...part })),
    properties: Object.fromEntries(parts.flatMap(({ properties = {} }) => Object.entries(properties))),
    required: parts.flatMap(({ required = [] }) => required),
  };
}

export function typeOf(api: Api, schema: Schema): string {
  const {
    type = "object",
    format,
    items,
    enum: values,
    minimum,
    maximum,
    maxLength,
    default: usual,
  } = resolve(api, schema);
  if (items) return `list of ${typeOf(api, items)}`;
  return [
    values?.map((value) => JSON.stringify(value)).join(" | ") ?? [type].flat().join(" or "),
    type === "string" && format,
    maximum !== undefined && `${minimum ?? 0} to ${maximum}`,
    maxLength !== undefined && `up to ${maxLength} characters`,
    usual !== undefined && `${JSON.stringify(usual)} by default`,
  ]
    .filter(Boolean)
    .join(", ");
}
