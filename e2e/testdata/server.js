// An MCP server whose tool `search` names a file, `broken` fails and `die` ends the process. With an argument, it does not start.
if (process.argv[2]) throw new Error("cannot open " + process.argv[2]);
const inputSchema = { type: "object", properties: { query: { type: "string" } }, required: ["query"] };
const methods = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "peer", version: "1" } }),
  "tools/list": () => ({ tools: ["search", "broken", "die"].map((name) => ({ name, description: "Finds files.", inputSchema })) }),
  "tools/call": ({ name }) => {
    if (name === "die") throw new Error("the index is corrupt");
    return { isError: name === "broken", content: [{ type: "text", text: name === "broken" ? "no such symbol" : process.env.FOUND }] };
  },
};
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const response = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: "Method not found" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...response }));
});
