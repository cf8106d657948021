// An MCP server on stdio with one tool, `search`. It lists the C# files whose names contain a word of the query, best first.
const fs = require("node:fs");
const path = require("node:path");
const readline = require("node:readline");

function search(query) {
  const words = query.toLowerCase().match(/[a-z]{4,}/g) ?? [];
  return fs.readdirSync(".", { recursive: true })
    .filter((file) => file.endsWith(".cs") && !/(^|\/)(bin|obj)\//.test(file))
    .map((file) => ({ file, hits: words.filter((word) => path.basename(file).toLowerCase().includes(word)).length }))
    .filter(({ hits }) => hits > 0)
    .sort((a, b) => b.hits - a.hits || a.file.localeCompare(b.file))
    .map(({ file, hits }) => `${file} (matching words: ${hits})`)
    .join("\n");
}

const inputSchema = { type: "object", properties: { query: { type: "string" } }, required: ["query"] };
const methods = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "names", version: "1" } }),
  "tools/list": () => ({ tools: [{ name: "search", description: "Find C# files by the words in their names.", inputSchema }] }),
  "tools/call": (params) => ({ content: [{ type: "text", text: search(params.arguments.query) }] }),
};

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return; // A notification needs no response.
  const response = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: "Method not found" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...response }));
});
