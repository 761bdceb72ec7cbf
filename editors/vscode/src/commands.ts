// The commands. A lens or a code action passes the server's own argument; the palette passes none.
import * as vscode from 'vscode';
import { chooseModel } from './languagemodel';
import { learn, learnFrom, signInAndLearn } from './learn';
import { notify } from './messages';
import type { LessonsTab, PrecedentsView } from './pages';
import { dismissalsRequest } from './protocol';
import type { Target } from './protocol';
import type { SearchTab } from './search';
import { isCancellation } from './server';
import type { Server } from './server';
import type { StatusBar } from './status';
import { chosen, pickFinding, pickProject, requireJavaEditor, targetOf } from './target';
import { messageOf, withoutIcons } from './wording';

export interface Parts {
  server: Server;
  statusBar: StatusBar;
  precedents: PrecedentsView;
  lessons: LessonsTab;
  found: SearchTab;
}

export function registerCommands(context: vscode.ExtensionContext, { server, statusBar, precedents, lessons, found }: Parts): void {
  const here = () => targetOf(requireJavaEditor());
  const commands: Record<string, (target?: Target) => unknown> = {
    'ragrev.reviewMethod': (target = here()) => server.execute('ragrev.reviewMethod', target),
    'ragrev.reviewFile': (target = here()) => server.execute('ragrev.reviewFile', target),
    'ragrev.reviewChanges': async (target) => reviewChanges(server, target ?? (await pickProject())),
    'ragrev.draftChanges': async (target) => draftChanges(server, target ?? (await pickProject())),
    'ragrev.chooseModel': chooseModel,
    'ragrev.showEvidence': (target = here()) => precedents.reveal(target),
    'ragrev.showLessons': async (target) => lessons.reveal(target ?? (await pickProject())),
    'ragrev.search': (target) => found.search(target),
    'ragrev.fixAll': () => vscode.commands.executeCommand('editor.action.codeAction', { kind: 'source.fixAll.ragrev', apply: 'first' }),
    'ragrev.dismiss': async (target) => server.execute('ragrev.dismiss', target ?? (await pickFinding())),
    'ragrev.mute': async (target) => server.execute('ragrev.mute', target ?? (await pickFinding())),
    'ragrev.undoDismiss': async (target) => server.execute('ragrev.undoDismiss', target ?? (await pickProject())),
    'ragrev.restore': async (target) => restore(server, target ?? (await pickProject())),
    'ragrev.teach': (target = here()) => teach(server, target),
    'ragrev.learn': async (target) => learn(server, target ?? (await pickProject())),
    'ragrev.learnFrom': async (target) => learnFrom(server, target ?? (await pickProject())),
    'ragrev.signInAndLearn': async (target) => signInAndLearn(server, target ?? (await pickProject())),
    'ragrev.setup': () => server.executeLong('ragrev.setup', {}, 'Setting up the models'),
    'ragrev.showMenu': () => statusBar.showMenu(),
    'ragrev.getStarted': () => openWalkthrough(`${context.extension.id}#start`),
    'ragrev.showLog': () => { server.log.show(); },
    'ragrev.restart': () => restart(server),
  };
  for (const [name, run] of Object.entries(commands)) {
    context.subscriptions.push(vscode.commands.registerCommand(name, async (argument: unknown) => {
      try {
        return await run(isTarget(argument) ? argument : undefined);
      } catch (error) {
        if (!isCancellation(error)) {
          notify('warning', messageOf(error));
        }
        return undefined;
      }
    }));
  }
}

/** Menus pass arguments of their own. */
function isTarget(argument: unknown): argument is Target {
  return typeof argument === 'object' && argument !== null && 'uri' in argument && typeof argument.uri === 'string';
}

/** VS Code reads extensions' walkthroughs only once one is asked for, and the first time shows its own instead. */
async function openWalkthrough(id: string): Promise<void> {
  await vscode.commands.executeCommand('workbench.action.openWalkthrough', id);
  await vscode.commands.executeCommand('workbench.action.openWalkthrough', id);
}

async function restart(server: Server): Promise<void> {
  const failure = await server.restart();
  if (failure !== undefined) {
    notify('error', failure, { title: 'Open Settings', command: 'workbench.action.openSettings', argument: 'ragrev.serverPath' });
  }
}

async function reviewChanges(server: Server, project: Target): Promise<void> {
  const result = (await server.execute('ragrev.reviewChanges', project)) as { findings: number };
  if (result.findings > 0) {
    await vscode.commands.executeCommand('workbench.panel.markers.view.focus');
  }
}

/** Problems opens first, since comments arrive one by one, and the user may be typing by the last. */
async function draftChanges(server: Server, project: Target): Promise<void> {
  await vscode.commands.executeCommand('workbench.panel.markers.view.focus');
  await server.executeLong('ragrev.draftChanges', project, 'Drafting a review');
}

/** The server shows what the rule would flag, and asks before it saves. */
async function teach(server: Server, target: Target): Promise<void> {
  const words = chosen(await vscode.window.showInputBox({
    title: 'Make a team rule of this edit',
    prompt: 'Say what to do, and why. Leave it empty for a sentence that is made from the edit.',
    ignoreFocusOut: true,
  }));
  await server.execute('ragrev.teach', { ...target, words });
}

async function restore(server: Server, project: Target): Promise<void> {
  const items = (await server.request(dismissalsRequest, project)).map(({ id, message, path, member, personal }) => ({
    id,
    label: withoutIcons(message),
    detail: withoutIcons([path ?? 'Muted everywhere', member, personal ? 'for you' : 'for the team'].filter(Boolean).join(' · ')),
  }));
  if (items.length === 0) {
    void vscode.window.showInformationMessage('Nothing is dismissed in this repository.');
    return;
  }
  const { id } = chosen(await vscode.window.showQuickPick(items, { placeHolder: 'Which finding should come back?', matchOnDetail: true }));
  await server.execute('ragrev.undoDismiss', { ...project, id });
}
