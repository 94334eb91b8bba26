// Written by `verify install opencode`, which replaces this file.
import { execFile } from "node:child_process";

const [program, ...selection] = ["verify"];

// Whatever goes wrong here, the prompt is sent.
function hook(event, cwd, session) {
  const args = [...selection, "hook", event, "--agent", "opencode"];
  return new Promise((resolve) => {
    const done = (_, stdout) => resolve(stdout);
    const child = execFile(program, args, { cwd, timeout: 60000 }, done);
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify({ session_id: session }));
  }).catch(() => "");
}

export const Verify = async ({ directory }) => {
  const briefed = new Set();
  return {
    event: async ({ event }) => {
      if (event.type === "session.compacted") {
        briefed.delete(event.properties.sessionID);
      }
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const event = briefed.has(sessionID) ? "prompt" : "start";
      briefed.add(sessionID);
      const text = await hook(event, directory, sessionID);
      if (text && parts.length > 0) {
        // Parts are replayed in the order of their ids.
        const id = `${parts.at(-1).id}v`;
        const part = { id, sessionID, messageID: message.id, type: "text" };
        parts.push({ ...part, text, synthetic: true });
      }
    },
  };
};
