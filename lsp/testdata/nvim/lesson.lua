local user = require('user')

local function code_action(title)
  user.pick(vim.lsp.buf.code_action, title)
end

local function await_none(part)
  user.await('the end of the diagnostic with ' .. part, function()
    return not user.find_diagnostic(part)
  end)
end

assert(user.diagnostic('routes').lnum == user.go_to('routes'))
vim.lsp.buf.hover()
user.has(user.float(), 'This field is never reassigned')

code_action('Fix: ')
await_none('routes')
user.has(user.text(), '/* 😋 */ private final List<String> routes')

user.diagnostic('pages')
user.go_to('pages')
code_action('Show the evidence')
user.has(user.float(), '+ private final List')
code_action('Dismiss')
await_none('pages')
vim.cmd('Ragrev undo')
user.diagnostic('pages')
code_action('Dismiss')
await_none('pages')

vim.cmd('Ragrev lessons')
user.has(user.float(), 'asked in 6 changes')

user.finish()
