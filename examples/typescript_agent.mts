// A client on the TypeScript SDK, for Node 22.18 or later. It talks to the user through MCP tools.
//
//   npm install @modelcontextprotocol/sdk
//   evaluator run --server airline --agent 'cmd:node examples/typescript_agent.mts' \
//       --agent-llm openai/gpt-4.1 --agent-env OPENAI_API_KEY
import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const env = process.env;
const TALK = ["start_conversation", "send_message_to_user", "end_conversation"];

const tau = new Client({ name: "example", version: "1" });
await tau.connect(new StreamableHTTPClientTransport(new URL(env.TAU_MCP_URL!)));
const tools = (await tau.listTools()).tools
  .filter(({ name }) => !TALK.includes(name))
  .map(({ name, description, inputSchema }) => ({
    type: "function",
    function: { name, description, parameters: inputSchema },
  }));

async function call(name: string, args: Record<string, unknown> = {}): Promise<string> {
  const result = await tau.callTool({ name, arguments: args }, undefined, { timeout: 600_000 });
  return (result.content as { text: string }[])[0].text;
}

async function complete(messages: object[]) {
  const response = await fetch(`${env.OPENAI_BASE_URL ?? "https://api.openai.com/v1"}/chat/completions`, {
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${env.OPENAI_API_KEY}` },
    body: JSON.stringify({ model: env.TAU_MODEL?.replace("openai/", "") ?? "gpt-4.1", messages, tools }),
  });
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()).choices[0].message;
}

const messages: object[] = [{ role: "system", content: readFileSync(env.TAU_POLICY_FILE!, "utf8") }];
let heard = await call("start_conversation");
while (!heard.includes("###STOP###")) {
  messages.push({ role: "user", content: heard });
  let reply = await complete(messages);
  for (; reply.tool_calls?.length; reply = await complete(messages)) {
    messages.push(reply);
    for (const { id, function: f } of reply.tool_calls) {
      messages.push({ role: "tool", tool_call_id: id, content: await call(f.name, JSON.parse(f.arguments)) });
    }
  }
  messages.push(reply);
  heard = await call("send_message_to_user", { message: reply.content ?? "" });
}
await tau.close();
