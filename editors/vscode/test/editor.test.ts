// One user's first day, with the packaged extension in a real VS Code. Each step builds on the last.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import * as path from 'node:path';
import { test } from 'node:test';
import { CodeServer } from './codeserver';
import { makeShop } from './shop';
import { User, launchBrowser } from './user';

// The lines of Reservation.java that break the team's lesson. Only the first is merged.
const [oldLine, extendLine, expiredLine] = [8, 17, 21];

void test('VS Code', { timeout: 600_000 }, async (t) => {
  const code = new CodeServer();
  t.after(() => code.remove());
  const shop = code.path('shop');
  makeShop(shop, code.env);
  code.install(path.resolve('../../dist/ragrev.vsix'));
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const openWindow = async () => User.open(browser, await code.start(), shop, 'Reservation.java');
  let user = await openWindow();

  const step = async (name: string, run: () => Promise<void>) => {
    let failure: unknown;
    await t.test(name, () => run().catch((error: unknown) => { throw (failure = error); }));
    if (failure !== undefined) {
      const picture = path.resolve('out/failure.png');
      await user.page.screenshot({ path: picture });
      assert.fail(`"${name}" failed, and later steps need it; ${picture} shows the window`);
    }
  };

  await step('the first run offers a walkthrough', async () => {
    await user.sees(user.status, 'Learn past reviews');
    await user.notification('has not learned').getByRole('button', { name: 'Get Started' }).click();
    await user.sees(user.page.locator('.gettingStartedContainer'), "Learn from your team's reviews", 'Download the models');
    await user.run('View: Toggle Primary Side Bar Visibility'); // a narrow walkthrough hides its pages
    await user.sees(user.webview, 'starter memory');
  });

  await step('the workspace did not choose the server', () => {
    assert.ok(!existsSync(path.join(shop, '.vscode/decoy.ran')));
    return Promise.resolve();
  });

  await step('a repository with no origin learns from a file', async () => {
    await user.page.locator('.getting-started-step').getByRole('button', { name: 'Learn from Past Reviews' }).click();
    await user.page.getByRole('button', { name: 'Choose a Source' }).click();
    await user.answer('Learn from past reviews', 'reviews.jsonl');
    await user.page.locator('.getting-started-step .codicon.complete').waitFor();
    await user.run('View: Close Editor');
    await user.sees(user.status, '7 threads · just now');
    await user.run('Notifications: Clear All Notifications');
  });

  await step('changed lines get a diagnostic, with its evidence in the hover', async () => {
    await user.page.locator('.squiggly-warning, .squiggly-info').first().waitFor();
    await user.goTo('extra);', 'Instant');
    await user.lens('1 past review of this method').waitFor();
    await user.run('Show or Focus Hover');
    await user.sees(user.hover, 'reviewers asked for this in 6 changes', 'ShopClock', /reviewer-\d, 2025-0\d-14/, /\+.*ShopClock\.now\(\)/);
    await user.screenshot('vscode-hover');
    await user.page.keyboard.press('Escape');
  });

  await step('a lens opens the side view, which then follows the cursor', async () => {
    const title = user.page.locator('.sidebar .title-label');
    await user.lens('1 past review of this method').click();
    await user.sees(user.webview, 'Its stock may have been sold');
    await user.sees(title, /extend/i);
    await user.widenSideBar(130);
    await user.goTo('isAfter', 'Instant');
    await user.sees(title, /isExpired/i);
    await user.webview.filter({ hasText: 'ShopClock', hasNotText: 'Its stock' }).waitFor();
    await user.goTo('extra);', 'Instant');
    await user.sees(user.webview, 'Its stock may have been sold');
    await user.openQuickFix();
    await user.screenshot('vscode-precedents');
  });

  await step('the fix is applied', async () => {
    await user.chooseAction('Fix: ');
    await user.line('ShopClock.now().plus').waitFor();
    await user.openProblems();
    await user.seesFindingsOn(expiredLine);
  });

  await step('a dismissal can be undone', async () => {
    await user.goTo('isAfter', 'Instant');
    await user.run('ragrev: Dismiss the Finding on This Line');
    await user.seesFindingsOn();
    await user.run('ragrev: Undo the Last Dismissal');
    await user.seesFindingsOn(expiredLine);
    await user.run('Notifications: Clear All Notifications');
  });

  await step('a dismissal outlasts a restart', async () => {
    await user.goTo('isAfter', 'Instant');
    await user.openQuickFix();
    await user.chooseAction('Dismiss');
    await user.seesFindingsOn();
    assert.match(readFileSync(path.join(shop, '.ragrev/dismissed'), 'utf8'), /isExpired/);
    await user.run('File: Revert File'); // the unfixed line then shows that the new server has reviewed the file
    await user.seesFindingsOn(extendLine);

    await user.page.close();
    await code.stop();
    code.installModels();
    user = await openWindow();
    await user.sees(user.status, '7 threads');
    await user.openProblems();
    await user.seesFindingsOn(extendLine);
  });

  await step('a draft is made with the bundled runtime', async () => {
    await user.goTo('extra);', 'Instant');
    await user.lens('Draft a review').first().click();
    await user.sees(user.page.locator('.markers-panel'), /Draft: \S+ \S+/);
    await user.lens(/^Draft: /).waitFor();
    await user.sees(user.status, 'CPU');
    await user.run('ragrev: Restart the Server');
    await user.sees(user.status, /(now|ago)\s*$/);
    await user.seesFindingsOn(extendLine);
  });

  await step('the menu restores a dismissal from an earlier day', async () => {
    await user.status.click();
    await user.pick('Restore a dismissed finding');
    await user.pick('Reservation.java');
    await user.sees(user.page.locator('.notification-toast'), 'Restored');
    await user.run('Notifications: Clear All Notifications');
    await user.goTo('extra);', 'Instant');
    await user.run('ragrev: Apply All Fixes in This File');
    await user.line('ShopClock.now().isAfter').waitFor();
    await user.seesFindingsOn();
  });

  await step('settings apply at once, and a wrong server is explained', async () => {
    await user.configure({ 'ragrev.scope': 'file' });
    await user.seesFindingsOn(oldLine);
    await user.configure({ 'ragrev.serverPath': code.path('absent') });
    await user.sees(user.status, 'ragrev');
    await user.status.click();
    await user.sees(user.page.locator('.quick-input-widget'), 'is not a program');
    await user.page.keyboard.press('Escape');
    await user.configure({});
    await user.sees(user.status, '7 threads');
    await user.run('Notifications: Clear All Notifications');
  });

  await step('the lessons open in a tab', async () => {
    await user.run('View: Toggle Primary Side Bar Visibility');
    await user.closeProblems();
    await user.run('ragrev: Show Lessons');
    await user.sees(user.webview, '1 lesson from 7 review threads', 'ShopClock');
  });
});
