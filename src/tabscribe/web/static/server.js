// Requests to the server that sent this page.

/** The reply, if it is a success. Otherwise throws an Error whose message can be shown, with the HTTP `status`. */
export async function call(path, body) {
  const token = sessionStorage.getItem("token");
  const reply = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Error("The server does not answer. Is `tabscribe serve` still running?");
  });
  if (reply.ok) return reply;
  const { detail } = await reply.json().catch(() => ({ detail: `The server answered ${reply.status}.` }));
  throw Object.assign(new Error(detail), { status: reply.status });
}

export function base64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",").pop());
    reader.onerror = () => reject(new Error("That cannot be read as a file."));
    reader.readAsDataURL(blob);
  });
}
