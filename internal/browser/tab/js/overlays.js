// The error overlays of dev servers. To add one, write a reader and list it in errorOverlay.

/** @typedef {{message: string, place: string, excerpt: string, isConsoleError?: boolean}} Overlay */

/** @returns {Overlay | undefined} */
function errorOverlay() {
  return viteOverlay() ?? nextOverlay() ?? webpackOverlay();
}

/**
 * @param {ParentNode} root
 * @param {string} selector
 */
function textAt(root, selector) {
  const element = root.querySelector(selector);
  return (element instanceof HTMLElement ? element.innerText : "").trim().slice(0, 8000);
}

function viteOverlay() {
  const root = native(document).querySelector("vite-error-overlay")?.shadowRoot;
  if (!root) return undefined;
  if (root.querySelector("#message-content")) {
    // Astro replaces the contents of Vite's overlay.
    return { message: textAt(root, "#message-content"), place: root.querySelector("#code header h2")?.getAttribute("title") ?? "", excerpt: "" };
  }
  return { message: textAt(root, ".message-body"), place: textAt(root, ".file"), excerpt: textAt(root, ".frame") };
}

/** Next.js 16.5 adds its portal to every page. It contains a dialog only after an error. */
function nextOverlay() {
  for (const portal of native(document).querySelectorAll("nextjs-portal")) {
    const dialog = portal.shadowRoot?.querySelector("[data-nextjs-dialog]");
    if (!dialog) continue;
    return {
      message: textAt(dialog, "#nextjs__container_errors_desc"),
      isConsoleError: textAt(dialog, "#nextjs__container_errors_label").includes("Console"),
      place: textAt(dialog, "[data-nextjs-codeframe] .code-frame-header, [data-nextjs-terminal]"),
      excerpt: textAt(dialog, "[data-nextjs-codeframe] pre, [data-nextjs-terminal] pre"),
    };
  }
}

/** webpack's dev server, as used by Create React App and Vue CLI, shows its overlay in an iframe. */
function webpackOverlay() {
  const frame = native(document).querySelector("iframe#webpack-dev-server-client-overlay, iframe#react-refresh-overlay");
  const text = frame instanceof HTMLIFrameElement ? (frame.contentDocument?.body?.innerText ?? "") : "";
  const report = text.match(/^ERROR\b(?: in (.*))?\n+([\s\S]*)/m);
  return report ? { message: report[2].slice(0, 8000), place: report[1] ?? "", excerpt: "" } : undefined;
}
