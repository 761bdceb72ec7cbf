// One user's first day, with the packaged extension in a real VS Code. Each step builds on the last.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import * as path from 'node:path';
import { test } from 'node:test';
import { CodeServer } from './codeserver';
import { addGates, makeShop, pricingComments } from './shop';
import { User, launchBrowser, stepsOf } from './user';

// The lines of Reservation.java that break the team's lesson. Only the first is merged.
const [oldLine, extendLine, expiredLine] = [8, 17, 21];

void test('VS Code', { timeout: 900_000 }, async (t) => {
  const code = new CodeServer();
  t.after(() => code.remove());
  const silentHub = createServer().listen(0, '127.0.0.1').unref(); // a download from it lasts until it is cancelled
  await once(silentHub, 'listening');
  code.env.HF_ENDPOINT = `http://127.0.0.1:${(silentHub.address() as AddressInfo).port}`;
  const shop = code.path('shop');
  makeShop(shop, code.env);
  code.install(path.resolve('../../dist/ragrev.vsix'));
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const openWindow = async () => User.open(browser, await code.start(), shop, 'Reservation.java');
  let user = await openWindow();

  const step = stepsOf(t, () => user);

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

  await step('a repository with no origin asks for a source', async () => {
    await user.page.locator('.getting-started-step').getByRole('button', { name: 'Learn from Past Reviews' }).click();
    await user.page.getByRole('button', { name: 'Choose a Source' }).waitFor();
    await user.screenshot('no-origin');
    await user.run('Notifications: Clear All Notifications');
  });

  await step('the empty page of lessons offers to learn, and then shows what was learned', async () => {
    await user.run('ragrev: Show Lessons');
    await user.webview.filter({ hasText: 'No lessons yet', hasNotText: 'ragrev-lsp' }).waitFor();
    await user.screenshot('no-lessons');
    await user.webview.getByText('Learn from Past Reviews').click();
    await user.page.getByRole('button', { name: 'Choose a Source' }).click();
    await user.answer('Learn from past reviews', 'reviews.jsonl');
    await user.sees(user.webview, '1 lesson from 18 review threads', 'in 6 changes', 'ShopClock');
    await user.screenshot('lessons');
    await user.run('View: Close Editor');
    await user.page.locator('.getting-started-step .codicon.complete').waitFor();
    await user.run('View: Close Editor');
    await user.sees(user.status, '18 threads · just now');
    await user.run('Notifications: Clear All Notifications');
  });

  await step('a draft with no model offers the download, which can be paused', async () => {
    const download = { name: 'Download the Models' };
    await user.goTo('extra);', 'Instant');
    await user.run('ragrev: Draft a Review of This Method');
    const offer = user.notification('No draft').filter({ hasNotText: 'ragrev-lsp' }).getByRole('button', download);
    await offer.waitFor();
    await user.screenshot('no-model');
    await Promise.all([once(silentHub, 'request'), offer.click()]);
    await user.notification('Setting up the models').getByRole('button', { name: 'Cancel' }).click();
    await user.notification('will resume').filter({ hasNotText: 'ragrev-lsp' }).getByRole('button', download).waitFor();
    await user.screenshot('paused');
    await user.run('Notifications: Clear All Notifications');
  });

  await step('changed lines get a diagnostic, with its evidence in the hover', async () => {
    await user.page.locator('.squiggly-warning, .squiggly-info').first().waitFor();
    await user.goTo('extra);', 'Instant');
    await user.lens('1 past review of this method').waitFor();
    await user.run('Show or Focus Hover');
    await user.sees(user.hover, 'asked in 6 changes', 'ShopClock', /ragrev\W*style/, /reviewer-\d, 2025-0\d-14/, /\+.*ShopClock\.now\(\)/);
    await user.screenshot('vscode-hover', { forManual: true });
    await user.page.keyboard.press('Escape');
  });

  await step('a lens opens the side view, which then follows the cursor', async () => {
    const title = user.page.locator('.sidebar .title-label');
    await user.lens('1 past review of this method').click();
    await user.sees(user.webview, 'Its stock may have been sold');
    await user.sees(title, /extend/i);
    await user.goTo('isAfter', 'Instant');
    await user.sees(title, /isExpired/i);
    await user.webview.filter({ hasText: 'ShopClock', hasNotText: 'On this method' }).waitFor();
    await user.goTo('extra);', 'Instant');
    await user.sees(user.webview, 'Its stock may have been sold');
    await user.seesWholeLines();
    await user.openQuickFix();
    await user.screenshot('vscode-precedents', { forManual: true });
  });

  await step('the suggestion is applied', async () => {
    await user.chooseAction('Suggestion: ');
    await user.line('ShopClock.now().plus').waitFor();
    await user.openProblems();
    await user.seesFindingsOn(expiredLine);
  });

  await step('a dismissal can be undone', async () => {
    await user.goTo('isAfter', 'Instant');
    await user.run('ragrev: Dismiss the Finding on This Line');
    await user.seesFindingsOn();
    await user.notification('to be committed').getByRole('button', { name: 'Undo' }).click();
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
    await user.sees(user.status, '18 threads');
    await user.openProblems();
    await user.seesFindingsOn(extendLine);
  });

  await step('a draft is made with the bundled runtime', async () => {
    await user.goTo('extra);', 'Instant');
    await user.page.keyboard.press('End');
    await user.page.keyboard.type(' // the shop alwyas allows it'); // a slip that so small a model can find
    await user.line('allows it').waitFor();
    await user.lens('Draft a review').first().click();
    await user.sees(user.page.locator('.markers-panel'), /Draft: \S+ \S+/);
    await user.lens(/^Draft: /).waitFor();
    await user.sees(user.status, 'CPU');
    await user.run('ragrev: Draft a Review of My Changes');
    await user.notification('is a small model').getByRole('button', { name: 'Choose a Model' }).waitFor();
    await user.screenshot('small-model');
    await user.run('Notifications: Clear All Notifications');
    await user.run('File: Revert File');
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
    await user.seesARepeatAndFindingsOn(extendLine);
  });

  await step('all fixes leave the suggestions, which are applied singly', async () => {
    await user.page.keyboard.press('End');
    await user.page.keyboard.insertText(' assert extra.isZero() == false;');
    await user.seesARepeatAndFindingsOn(extendLine, extendLine);
    await user.run('ragrev: Apply All Fixes in This File');
    await user.line('assert !extra.isZero();').waitFor();
    await user.seesARepeatAndFindingsOn(extendLine);
    for (const [call, left] of [['plus', [expiredLine]], ['isAfter', []]] as const) {
      await user.goTo(`Instant.now().${call}`, 'Instant');
      await user.openQuickFix();
      await user.chooseAction('Suggestion: ');
      await user.line(`ShopClock.now().${call}`).waitFor();
      // New diagnostics would make VS Code drop the next request for actions.
      await user.seesFindingsOn(...left);
    }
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
    await user.sees(user.status, '18 threads');
    await user.run('Notifications: Clear All Notifications');
  });

  await step('a learn from a file says what the memory now holds', async () => {
    writeFileSync(path.join(shop, 'more.jsonl'), JSON.stringify({ code: 'void run() { poll(); }', comment: 'Why does this poll the queue?', line: 1 }));
    await user.run('ragrev: Learn from a File or Address');
    await user.answer('Learn from past reviews', 'more.jsonl');
    await user.sees(user.notification('Learned 1 new thread'), 'the memory holds 19');
    await user.screenshot('learned');
    await user.run('Notifications: Clear All Notifications');
  });

  await step('all threads on a method can be read, with their code and suggestions', async () => {
    await user.closeProblems();
    await user.openFile('Pricing.java');
    await user.lens('11 past reviews of this method').click();
    await user.sees(user.webview, ...pricingComments.slice(0, -1));
    await user.sees(user.webview.locator('code'), 'quantity');
    await user.sees(user.webview.locator('.added'), 'exactPriceInCents');
    assert.doesNotMatch(await user.webview.innerText(), /`|suggestion/);
    await user.seesWholeLines();
    await user.screenshot('eleven-threads');
  });

  await step('findings stay in Problems while the user clicks through their files', async () => {
    addGates(shop);
    await user.run('ragrev: Review My Changes');
    await user.seesFindingsOn(3, 3, 3, 7);
    await user.run('Notifications: Clear All Notifications');
    for (const [row, file] of ['Door', 'Gate', 'Vault', 'Vault', 'Door'].entries()) {
      await user.clickProblem(row % 4);
      await user.line(`class ${file}`).waitFor();
      await user.lens(/./).first().waitFor(); // so the server has seen this file open, and the last one close
      await user.seesFindingsOn(3, 3, 3, 7);
    }
    await user.sees(user.problems, /ragrev\W*bug/);
    await user.screenshot('problems');
  });

  await step('the hover of a starter finding says each thing once', async () => {
    await user.goTo('return role', 'admin');
    await user.run('Show or Focus Hover');
    await user.sees(user.hover, 'model-written');
    const said = await user.hover.innerText();
    assert.deepEqual([/starter/gi, /model-written/gi, /\bbug\b/gi, /[0-9a-f]{8}|`/g].map((words) => said.match(words)?.length ?? 0), [1, 1, 1, 0], said);
    await user.screenshot('starter-hover');
    await user.page.keyboard.press('Escape');
  });

  await step('dismissing one of several like findings leaves the others', async () => {
    await user.goTo('return role', 'admin');
    await user.run('ragrev: Dismiss the Finding on This Line');
    await user.seesFindingsOn(3, 3, 7);
    await user.run('Notifications: Clear All Notifications');
    await user.clickProblem(2);
    await user.line('class Vault').waitFor();
    await user.line('return role').last().getByText('admin').click();
    await user.openQuickFix();
    await user.chooseAction('Dismiss');
    await user.seesFindingsOn(3, 3);
    await user.webview.filter({ hasNotText: 'Starter lesson' }).waitFor();
    await user.screenshot('dismissed');
    await user.run('ragrev: Review My Changes');
    await user.notification('2 findings').waitFor();
    await user.seesFindingsOn(3, 3);
  });
});
