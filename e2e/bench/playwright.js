// The peer of `verify dom`: a cold launch, three assertions a page, and the close.
import { chromium } from "playwright-core";

/** @type {{site: string, pages: {path: string, heading: string}[], executablePath: string, args: string[]}} */
const { site, pages, executablePath, args } = JSON.parse(process.argv[2] ?? "");

const browser = await chromium.launch({ executablePath, args });
try {
  const page = await browser.newPage();
  for (const { path, heading } of pages) {
    await page.goto(site + path);
    const holds =
      (await page.locator("h1").innerText()) === heading &&
      (await page.locator("nav").isVisible()) &&
      (await page.title()).includes("Acme");
    if (!holds) throw new Error(`${path} is not as expected`);
  }
} finally {
  await browser.close();
}
