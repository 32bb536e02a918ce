// Written by orchex, which replaces it at each sync. OpenCode has no command hooks, so this hands
// its events to `orchex hook`. Where orchex is missing or fails, nothing is blocked.
import { spawn } from "node:child_process";

/** @type {{ notInstalled: string, seconds: Record<string, number> }} */
const settings = JSON.parse("__SETTINGS__");

/**
 * @typedef {{ refusal?: string, context?: string, args?: object, systemMessage?: string }} Answer
 * @typedef {{ parent?: string, agent?: string, start?: Promise<Answer>, isFollowUp?: boolean }} Session
 * @typedef {Record<string, any>} Fields
 */

/**
 * @param {string[]} words
 * @param {string} cwd
 * @param {number} seconds
 * @param {Fields} input
 * @returns {Promise<Answer>}
 */
function orchex(words, cwd, seconds, input) {
  return new Promise((resolve) => {
    const child = spawn("orchex", [...words, "--client", "opencode"], {
      cwd,
      timeout: seconds * 1000,
      stdio: ["pipe", "pipe", "ignore"],
    });
    let output = "";
    child.stdout.setEncoding("utf8").on("data", (text) => {
      output += text;
    });
    child.on("error", () => resolve(words[0] === "sync" ? { systemMessage: settings.notInstalled } : {}));
    child.on("close", () => {
      try {
        resolve(JSON.parse(output) ?? {});
      } catch {
        resolve({});
      }
    });
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(input));
  });
}

/** @param {{ directory: string, client: Fields }} plugin */
export const Orchex = async ({ directory, client }) => {
  /** @type {Map<string, Session>} */
  const sessions = new Map();

  /** @param {string} id */
  function session(id) {
    const known = sessions.get(id) ?? {};
    sessions.set(id, known);
    return known;
  }

  /** @param {Answer} answer */
  function shown(answer) {
    if (answer.systemMessage) {
      client.tui.showToast({ body: { message: answer.systemMessage, variant: "warning" } }).catch(() => {});
    }
    return answer;
  }

  /**
   * @param {string} event
   * @param {string} id
   * @param {Fields} fields
   * @returns {Promise<Answer>}
   */
  async function hook(event, id, fields) {
    if (!settings.seconds[event]) return {};
    const { parent, agent } = session(id);
    const who = parent ? { session_id: parent, agent_id: id, agent_type: agent } : { session_id: id };
    return shown(await orchex(["hook", event], directory, settings.seconds[event], { cwd: directory, ...who, ...fields }));
  }

  /** @param {string} id */
  async function start(id) {
    shown(await orchex(["sync", "--hook"], directory, 60, {}));
    return hook("SessionStart", id, { source: "startup" });
  }

  /** @param {string} id */
  async function stop(id) {
    const own = session(id);
    if (own.parent) return;
    const { refusal } = await hook("Stop", id, { stop_hook_active: own.isFollowUp === true });
    own.isFollowUp = Boolean(refusal) && !own.isFollowUp;
    if (own.isFollowUp) {
      await client.session.prompt({ path: { id }, body: { parts: [{ type: "text", text: refusal }] } });
    }
  }

  /** @type {Record<string, (input: Fields, output: Fields) => Promise<void>>} */
  const handlers = {
    event: async ({ event }) => {
      const { info, sessionID } = event.properties ?? {};
      if (event.type === "session.created") sessions.set(info.id, { parent: info.parentID, agent: info.agent });
      if (event.type === "session.idle") await stop(sessionID);
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      const own = session(sessionID);
      if (own.parent || own.isFollowUp) return;
      own.start ??= start(sessionID);
      await own.start;
      const prompt = parts.map((/** @type {Fields} */ part) => part.text ?? "").join("\n");
      const { refusal, context } = await hook("UserPromptSubmit", sessionID, { prompt });
      if (refusal) throw new Error(refusal);
      if (context) {
        const id = `${parts.at(-1)?.id ?? "prt_"}orchex`;
        parts.push({ type: "text", text: context, synthetic: true, id, sessionID, messageID: message.id });
      }
    },

    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const context = (await sessions.get(sessionID)?.start)?.context;
      if (context) system.push(context);
    },

    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const answer = await hook("PreToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (answer.refusal) throw new Error(answer.refusal);
      Object.assign(args, answer.args);
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      const { context } = await hook("PostToolUse", sessionID, { tool_name: tool, tool_input: args, result });
      if (!context) return;
      if (Array.isArray(result.content)) result.content.push({ type: "text", text: context });
      else result.output += `\n\n${context}`;
    },
  };
  return handlers;
};
