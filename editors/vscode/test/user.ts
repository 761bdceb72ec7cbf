// What a user does and sees in VS Code.
import assert from 'node:assert/strict';
import * as path from 'node:path';
import type { TestContext } from 'node:test';
import { chromium } from 'playwright-core';
import type { Browser, Locator, Page } from 'playwright-core';

/** The longest wait for anything, in milliseconds. A draft on a busy machine needs most of it. */
const patience = 90_000;

const pictureSize = { width: 1200, height: 660 };

export function launchBrowser(): Promise<Browser> {
  if (!process.env.CHROMIUM) {
    throw new Error('CHROMIUM is not set; run make test-vscode, which finds or installs it');
  }
  const loopbackOnly = ['--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  return chromium.launch({ executablePath: process.env.CHROMIUM, args: ['--disable-gpu', '--disable-quic', '--disable-lcd-text', ...loopbackOnly] });
}

/** Returns a runner of subtests that build on each other. The first to fail ends the test, with a picture. */
export function stepsOf(t: TestContext, user: () => User): (name: string, run: () => Promise<void>) => Promise<void> {
  return async (name, run) => {
    let failure: unknown;
    await t.test(name, () => run().catch((error: unknown) => { throw (failure = error); }));
    if (failure !== undefined) {
      const picture = path.resolve('out/failure.png');
      await user().page.screenshot({ path: picture });
      assert.fail(`"${name}" failed, and later steps need it; ${picture} shows the window`);
    }
  };
}

export class User {
  private constructor(readonly page: Page) {}

  /** Opens a window on a folder and one of its files, with nothing kept from an earlier window. */
  static async open(browser: Browser, address: string, folder: string, file: string): Promise<User> {
    const page = await browser.newPage({ viewport: pictureSize });
    page.setDefaultTimeout(patience);
    const payload = JSON.stringify([['openFile', `vscode-remote://${new URL(address).host}${path.join(folder, file)}`]]);
    await page.goto(`${address}/?${new URLSearchParams({ folder, payload }).toString()}`);
    return new User(page);
  }

  get status(): Locator {
    return this.page.locator('[id="ragrev.ragrev.status"]');
  }

  get hover(): Locator {
    return this.page.locator('.monaco-hover:visible');
  }

  /** The one page of the extension's that is on display. */
  get webview(): Locator {
    return this.page.locator('iframe.webview:visible').contentFrame().locator('#active-frame').contentFrame().locator('body');
  }

  /** The findings in the Problems view. */
  get problems(): Locator {
    return this.page.locator('.markers-panel .monaco-list-row[aria-level="2"]');
  }

  line(text: string): Locator {
    return this.page.locator('.editor-instance .view-line').filter({ hasText: text });
  }

  lens(title: string | RegExp): Locator {
    return this.page.locator('.codelens-decoration a:visible').filter({ hasText: title });
  }

  notification(text: string): Locator {
    return this.page.locator('.notification-toast').filter({ hasText: text });
  }

  async sees(where: Locator, ...texts: (string | RegExp)[]): Promise<void> {
    for (const hasText of texts) {
      await where.filter({ hasText }).first().waitFor();
    }
  }

  /** Looks in the list of notifications, since VS Code shows no toast for the fourth in a burst. */
  async findsNotification(text: string): Promise<void> {
    await this.run('Notifications: Show Notifications');
    await this.sees(this.page.locator('.notifications-center'), text);
    await this.run('Notifications: Clear All Notifications');
  }

  /** Makes the window taller too, since the editor draws only the lines that fit. */
  async openProblems(): Promise<void> {
    await this.page.setViewportSize({ ...pictureSize, height: 1000 });
    await this.run('View: Focus Problems');
  }

  async closeProblems(): Promise<void> {
    await this.run('View: Toggle Panel Visibility');
    await this.page.setViewportSize(pictureSize);
  }

  /** Waits until the Problems view, which must be open, lists findings on exactly these lines, and no repeat is underlined. */
  async seesFindingsOn(...lines: number[]): Promise<void> {
    await this.seesMarks(lines, false);
  }

  /** A repeat of a nit is a hint, which is underlined but not listed. */
  async seesARepeatAndFindingsOn(...lines: number[]): Promise<void> {
    await this.seesMarks(lines, true);
  }

  private async seesMarks(lines: number[], hasRepeat: boolean): Promise<void> {
    await this.page.waitForFunction((want) => {
      const places = [...document.querySelectorAll('.markers-panel .monaco-list-row[aria-level="2"] .marker-line')].map((place) => Number(/\d+/.exec(place.textContent)?.[0]));
      return places.sort((a, b) => a - b).join() === want.lines && (document.querySelector('.squiggly-hint') !== null) === want.hasRepeat;
    }, { lines: lines.join(), hasRepeat });
  }

  async clickProblem(row: number): Promise<void> {
    await this.problems.nth(row).click({ position: { x: 80, y: 10 } });
    await this.page.mouse.move(0, 0); // or the row's tooltip covers the next
  }

  async run(command: string): Promise<void> {
    await this.page.keyboard.press('F1');
    await this.page.locator('.quick-input-box input').fill(`>${command}`);
    await this.pick(command);
  }

  async openFile(name: string): Promise<void> {
    await this.page.keyboard.press('F1');
    await this.page.locator('.quick-input-box input').fill(name);
    await this.pick(name);
    await this.sees(this.page.locator('.tab.active'), name);
  }

  async pick(entry: string): Promise<void> {
    await this.page.locator('.quick-input-list .monaco-list-row').filter({ hasText: entry }).first().click();
  }

  async answer(question: string, text: string): Promise<void> {
    await this.sees(this.page.locator('.quick-input-widget'), question);
    await this.page.locator('.quick-input-box input').fill(text);
    await this.page.keyboard.press('Enter');
  }

  /** Replaces the settings of the machine that the server runs on. */
  async configure(settings: Record<string, string>): Promise<void> {
    const tab = this.page.locator('.tab.active').filter({ hasText: 'settings.json' });
    await this.run('Preferences: Open Remote Settings (JSON)');
    await tab.waitFor();
    await this.page.locator('.editor-instance [data-uri$="settings.json"] .view-lines').click();
    await this.page.keyboard.press('ControlOrMeta+A');
    await this.page.keyboard.insertText(JSON.stringify(settings));
    await tab.and(this.page.locator('.dirty')).waitFor();
    await this.page.keyboard.press('ControlOrMeta+S');
    await tab.and(this.page.locator(':not(.dirty)')).waitFor();
    await this.run('View: Close Editor');
  }

  /** Puts the cursor on a word of a line. */
  async goTo(line: string, word: string): Promise<void> {
    await this.line(line).getByText(word).first().click();
  }

  /** Fails if the page on display has to be scrolled sideways to be read. */
  async seesWholeLines(): Promise<void> {
    const cut = await this.webview.evaluate((body) => [body, ...body.querySelectorAll('pre')].filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.textContent));
    assert.deepEqual(cut, []);
  }

  async openQuickFix(): Promise<void> {
    // VS Code asks for actions itself 250 ms after the cursor or a diagnostic changes, which cancels
    // a request that is under way. A longer timer in the same page ends after that one, however busy the machine.
    await this.page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 300)));
    await this.page.keyboard.press('ControlOrMeta+Period');
    await this.page.locator('.action-widget').first().waitFor();
  }

  async chooseAction(title: string): Promise<void> {
    // The menu ignores the mouse until it has moved, behind a cover that Playwright would wait for.
    const action = this.page.locator('.action-widget .monaco-list-row').filter({ hasText: title }).first();
    await action.hover({ force: true });
    await action.click();
  }

  /** Saves a picture in out/pictures. One for the manual goes to SCREENSHOTS instead, if the run names that folder. */
  async screenshot(name: string, { forManual = false } = {}): Promise<void> {
    const folder = forManual && process.env.SCREENSHOTS ? process.env.SCREENSHOTS : 'out/pictures';
    await this.page.screenshot({ path: path.join(folder, `${name}.png`), animations: 'disabled' });
  }
}
