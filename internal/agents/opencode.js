// Written by `verify install opencode`, which keeps this file once you edit it.
import { execFile } from "node:child_process";

const [program, ...selection] = ["verify"];

/** @typedef {{type: string, properties: {sessionID: string}}} BusEvent */
/** @typedef {{id: string, text?: string, synthetic?: boolean}} Part */
/** @typedef {{tool: string, sessionID: string}} ToolCall */
/** @typedef {{type: string, text?: string}} Content */

/**
 * Whatever goes wrong here, the prompt is sent and the tool runs.
 * @param {string} event
 * @param {string} cwd
 * @param {string} session
 * @param {object} [more]
 * @returns {Promise<string>}
 */
function hook(event, cwd, session, more) {
  const args = [...selection, "hook", event, "--agent", "opencode"];
  return new Promise((resolve) => {
    const options = { cwd, timeout: 60000 };
    const child = execFile(program, args, options, (_, out) => resolve(out));
    child.stdin?.on("error", () => {});
    child.stdin?.end(JSON.stringify({ session_id: session, ...more }));
  }).catch(() => "");
}

/** @param {{directory: string}} project */
export const Verify = async ({ directory }) => {
  const briefed = new Set();
  return {
    /** @param {{event: BusEvent}} input */
    event: async ({ event }) => {
      if (event.type === "session.compacted") {
        briefed.delete(event.properties.sessionID);
      }
    },
    /**
     * @param {{sessionID: string}} input
     * @param {{message: {id: string}, parts: Part[]}} output
     */
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const event = briefed.has(sessionID) ? "prompt" : "start";
      briefed.add(sessionID);
      const text = await hook(event, directory, sessionID);
      if (text && parts.length > 0) {
        // Parts are replayed in the order of their ids.
        const id = `${parts.at(-1)?.id}v`;
        const part = { id, sessionID, messageID: message.id, type: "text" };
        parts.push({ ...part, text, synthetic: true });
      }
    },
    /**
     * @param {ToolCall} input
     * @param {{args?: object}} output
     */
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (tool === "bash") {
        await hook("shell", directory, sessionID, { tool_input: args });
      }
    },
    /**
     * @param {ToolCall} input
     * @param {{output?: string, content?: Content[]}} [result]
     */
    "tool.execute.after": async ({ tool, sessionID }, result) => {
      // An MCP tool has content in place of output.
      const response = result?.content ?? result?.output;
      if (!result || response === undefined) {
        return;
      }
      const more = { tool_name: tool, tool_response: response };
      const text = await hook("edit", directory, sessionID, more);
      if (text && Array.isArray(result.content)) {
        result.content.push({ type: "text", text });
      } else if (text) {
        result.output += `\n\n${text}`;
      }
    },
  };
};
