// The parts that run without VS Code.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import * as path from 'node:path';
import { test } from 'node:test';
import { remark, render } from '../src/html';
import { locateServer, programName } from '../src/locate';
import { describeModels, messageOf, summary } from '../src/wording';

void test('the server is found by setting, then in the extension, then on the PATH', (t) => {
  const dir = mkdtempSync(path.join(tmpdir(), 'ragrev-'));
  t.after(() => { rmSync(dir, { recursive: true }); });
  const install = (name: string) => {
    mkdirSync(path.join(dir, name));
    writeFileSync(path.join(dir, name, programName), '', { mode: 0o755 });
    return path.join(dir, name, programName);
  };
  const [chosen, bundled, installed] = [install('chosen'), install('bundled'), install('installed')];
  const searchPath = [dir, path.dirname(installed)].join(path.delimiter);

  assert.equal(locateServer(chosen, path.dirname(bundled), searchPath), chosen);
  assert.equal(locateServer('', path.dirname(bundled), searchPath), bundled);
  assert.equal(locateServer('', dir, searchPath), installed);
  assert.throws(() => locateServer(dir, path.dirname(bundled), searchPath), /not a program/);
  assert.throws(() => locateServer(path.relative('.', chosen), dir, searchPath), /full path/);
  assert.throws(() => locateServer('', dir, path.relative('.', path.dirname(installed))), /install it/);
});

void test('what people wrote stays text', () => {
  const words = '<img src=x> [run](command:ragrev.setup) ![](https://example.com/a.png)';
  for (const html of [render(words), render('```text\n' + words + '\n```'), render('```diff\n+ ' + words + '\n```'), remark(words)]) {
    assert.match(html, /&lt;img src=x&gt; \[run\]\(command:ragrev.setup\)/);
    assert.doesNotMatch(html, /<img|href="command/);
  }
  assert.match(render('[thread](https://example.com/7)'), /<a href="https:\/\/example.com\/7">/);
  assert.doesNotMatch(messageOf(new Error(words)), /\]\(/);
});

void test('the status bar says what is learned, when, and where drafts run', () => {
  const now = Date.parse('2025-03-20T12:00:00Z');
  const status = { root: '/shop', threads: 11411, busy: false };
  for (const [more, want] of [
    [{ threads: 0 }, '$(comment-discussion) Learn past reviews'],
    [{ threads: 1, learned: '2025-03-20T12:00:05Z' }, '$(comment-discussion) 1 thread · just now'],
    [{ learned: '2025-03-17T09:00:00Z', device: 'cuda', busy: true }, '$(loading~spin) 11,411 threads · 3 days ago · CUDA'],
    [{ learned: '2025-01-02T00:00:00Z' }, '$(comment-discussion) 11,411 threads · 2 months ago: refresh?'],
  ] as const) {
    assert.equal(summary({ ...status, ...more }, now), want);
  }
  assert.equal(describeModels({ ...status, generator: 'small', device: 'cpu', draftSeconds: 3.14 }), 'Drafts by small on CPU, 3.1 s each');
});
