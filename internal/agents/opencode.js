// Written by `verify install opencode`, which keeps this file once you edit it.
import { execFile } from "node:child_process";

const [program, ...selection] = ["verify"];

/** @typedef {{type: string, properties: {sessionID: string}}} BusEvent */
/** @typedef {{id: string, text?: string, synthetic?: boolean}} Part */

/**
 * Whatever goes wrong here, the prompt is sent.
 * @param {string} event
 * @param {string} cwd
 * @param {string} session
 * @returns {Promise<string>}
 */
function hook(event, cwd, session) {
  const args = [...selection, "hook", event, "--agent", "opencode"];
  return new Promise((resolve) => {
    const options = { cwd, timeout: 60000 };
    const child = execFile(program, args, options, (_, out) => resolve(out));
    child.stdin?.on("error", () => {});
    child.stdin?.end(JSON.stringify({ session_id: session }));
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
  };
};
