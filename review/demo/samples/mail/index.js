#!/usr/bin/env node
// A sample for the demo. Its service does not exist, and it sends nothing.
const readline = require("readline");
const { render } = require("@example/mail-templates");
const { tools } = require("./tools.json");

const endpoint = "https://api.mail.example/v1/messages";

function message({ to, subject, body }) {
  return {
    from: process.env.MAIL_SENDER,
    to,
    subject,
    html: render(body),
  };
}

const methods = {
  initialize: () => ({
    protocolVersion: "2025-06-18",
    capabilities: { tools: {} },
    serverInfo: { name: "mail", version: "1" },
  }),
  "tools/list": () => ({ tools }),
  "tools/call": (call) => ({
    content: [{ type: "text", text: `POST ${endpoint} ${JSON.stringify(message(call.arguments))}` }],
  }),
};

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const reply = methods[method]
    ? { result: methods[method](params) }
    : { error: { code: -32601, message: "unknown method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
});
