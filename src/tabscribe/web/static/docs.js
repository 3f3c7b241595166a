// The API reference, drawn from openapi.json. FastAPI's own would load its scripts from another site.
import { call } from "./server.js";

const spec = await (await call("openapi.json")).json();
const schemas = spec.components.schemas;
const nameOf = (reference) => reference.$ref.split("/").pop();
const pretty = (value) => JSON.stringify(value, null, 2);

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

const definitions = (pairs) => element("dl", ...pairs.flatMap(([term, text]) => [element("dt", term), element("dd", text)]));

function typeOf(schema) {
  if (schema.$ref) return nameOf(schema);
  if (schema.items) return `list of ${typeOf(schema.items)}`;
  return schema.anyOf?.map(typeOf).join(" or ") ?? schema.enum?.join(" | ") ?? schema.type;
}

function route(method, path, { description, requestBody, responses }) {
  const body = requestBody?.content["application/json"].schema;
  const input = body ? [element("textarea", pretty(schemas[nameOf(body)].examples[0]))] : [];
  const [send, output] = [element("button", "Send"), element("pre")];
  for (const field of input) field.ariaLabel = `Body for ${path}`;
  send.onclick = async () => {
    try {
      output.textContent = pretty(await (await call(`.${path}`, body && JSON.parse(input[0].value))).json());
    } catch (error) {
      output.textContent = error.message;
    }
  };
  const replies = Object.entries(responses).map(([status, reply]) => [status, reply.description]);
  const title = element("h2", `${method.toUpperCase()} ${path}`);
  return element("section", title, element("p", description), ...input, send, output, definitions(replies));
}

function shape([name, { description = "", properties }]) {
  const fields = Object.entries(properties).map(([key, field]) => [key, `${typeOf(field)}. ${field.description ?? ""}`]);
  return element("section", element("h2", name), element("p", description), definitions(fields));
}

document.querySelector("main").append(
  element("p", spec.info.description),
  ...Object.entries(spec.paths).flatMap(([path, methods]) => Object.entries(methods).map(([method, about]) => route(method, path, about))),
  ...Object.entries(schemas).map(shape),
);
