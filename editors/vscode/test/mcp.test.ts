// Drives the bundled program's MCP server with the official client, which checks each reply against its schema.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import * as path from 'node:path';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { programName } from '../src/locate';
import { makeShop } from './shop';

interface Quote { comment: string; url: string; date: string; code?: string }
interface Finding { id: string; line: number; also_on_lines?: number[]; fix?: string; quoted?: Quote }
interface Replies {
  review: { findings: Finding[]; notice?: string };
  list_rules: { rules: { rule: string; source: string }[]; notes?: string[] };
  search_threads: { threads: { quoted: Quote }[]; left_out?: string; notice?: string };
  get_brief: { path: string; brief: string };
  check_comments: { verdicts: { kept: boolean; reason?: string; quoted?: Quote }[] };
}

void test('an agent uses every tool of the MCP server', async (t) => {
  const home = realpathSync(mkdtempSync(path.join(tmpdir(), 'ragrev-')));
  const shop = path.join(home, 'shop');
  const env = { PATH: process.env.PATH ?? '', GIT_CONFIG_GLOBAL: '/dev/null', RAGREV_CACHE: home, RAGREV_CONFIG: home, RAGREV_DATA: home };
  makeShop(shop, env);
  const command = path.resolve('server', programName);
  const place = ['-C', shop, '--store', path.join(home, 'memory')];
  const run = (...args: string[]) => execFileSync(command, [...place, ...args], { env, encoding: 'utf8', stdio: 'pipe' });

  const client = new Client({ name: 'test', version: '1' });
  const faults: Error[] = [];
  client.onerror = (error) => faults.push(error);
  t.after(async () => {
    await client.close();
    rmSync(home, { recursive: true });
  });
  await client.connect(new StdioClientTransport({ command, args: ['mcp', ...place], env }));

  async function call<Name extends keyof Replies>(name: Name, args: Record<string, unknown> = {}): Promise<Replies[Name]> {
    const { content: [first], isError, structuredContent } = await client.callTool({ name, arguments: args });
    assert.ok(first?.type === 'text');
    if (isError) {
      throw new Error(first.text);
    }
    assert.deepEqual(JSON.parse(first.text), structuredContent);
    return structuredContent as Replies[Name];
  }

  await t.test('the tools are read-only, and the instructions name each', async () => {
    const { tools } = await client.listTools();
    assert.deepEqual(tools.map((tool) => tool.name).sort(), ['check_comments', 'get_brief', 'list_rules', 'review', 'search_threads']);
    for (const tool of tools) {
      assert.ok(tool.annotations?.readOnlyHint && tool.outputSchema, tool.name);
      assert.ok(client.getInstructions()?.includes(tool.name), tool.name);
    }
  });

  await t.test('it takes up what is learned while it runs', async () => {
    assert.deepEqual((await call('review')).findings, []);
    assert.match((await call('list_rules')).notes?.[0] ?? '', /ragrev-lsp learn/);
    run('learn', '--no-embed', 'reviews.jsonl');
    const [first] = (await call('list_rules', { path: 'New.java' })).rules;
    assert.match(first?.rule ?? '', /ShopClock/);
    assert.match(first?.source ?? '', /asked in 6 changes/);
  });

  await t.test('it finds what the command line finds', async () => {
    const { findings, notice } = await call('review');
    const printed = JSON.parse(run('review', '--format', 'json')) as { findings: Finding[] };
    assert.deepEqual(findings.map((f) => f.id), printed.findings.map((f) => f.id));
    assert.match(findings[0]?.fix ?? '', /^\+.*ShopClock\.now\(\)/m);
    assert.match(findings[0]?.quoted?.comment ?? '', /ShopClock/);
    assert.match(notice ?? '', /quoted data/);
  });

  await t.test('it searches past threads, in parts', async () => {
    const { threads: [best], notice } = await call('search_threads', { query: 'why midnight' });
    assert.equal(best?.quoted.url, 'https://review.example.com/shop/3');
    assert.match(best.quoted.code ?? '', /^\+.*ShopClock/m);
    assert.match(notice ?? '', /quoted data/);
    const comments = new Set<string>();
    for (const offset of [0, 5, 10]) {
      const part = await call('search_threads', { path: 'Pricing.java', offset });
      part.threads.forEach((thread) => comments.add(thread.quoted.comment));
      assert.equal(part.left_out?.endsWith(`offset ${offset + 5}.`), offset < 10 ? true : undefined);
    }
    assert.equal(comments.size, 11);
  });

  await t.test('it checks comments against the brief that it gave', async () => {
    const { path: file, brief } = await call('get_brief');
    const label = /\[(E\d)\].*expired reservation/.exec(brief)?.[1];
    assert.ok(label, brief);
    const code = 'public void extend(Duration extra) {';
    const { verdicts: [cited, invented] } = await call('check_comments', {
      path: file,
      comments: [
        { line: 16, code, comment: 'Refuse when `isExpired()` holds.', evidence: [label] },
        { line: 16, code, comment: 'Call `renewLease()` for that.' },
      ],
    });
    assert.ok(cited?.kept);
    assert.equal(cited.quoted?.url, 'https://review.example.com/shop/7');
    assert.equal(invented?.kept, false);
    assert.match(invented.reason ?? '', /renewLease/);
  });

  await t.test('it outlives bad arguments', async () => {
    await assert.rejects(call('review', { path: '../memory' }), /outside the workspace/);
    await assert.rejects(call('review', { whole_file: 'yes' }), /whole_file/);
    await assert.rejects(call('search_threads'), /nothing to search for/);
    await assert.rejects(client.callTool({ name: 'fix' }), /unknown tool "fix"/);
  });

  await t.test('it sees unsaved text, dismissals and edits', async () => {
    const file = path.join(shop, 'Reservation.java');
    const lines = async (args = {}) => (await call('review', { path: file, ...args })).findings.flatMap((f) => [f.line, ...f.also_on_lines ?? []]);
    const text = readFileSync(file, 'utf8').replace('Instant.now().isAfter', 'ShopClock.now().isAfter');
    assert.deepEqual(await lines({ text }), [17]);
    assert.deepEqual(await lines(), [17, 21]);
    writeFileSync(file, text);
    assert.deepEqual(await lines(), [17]);
    run('dismiss', (await call('review')).findings[0]?.id ?? '');
    assert.deepEqual(await lines(), []);
  });

  assert.deepEqual(faults, []);
});
