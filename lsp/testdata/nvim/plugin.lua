local user = require('user')

local function health()
  vim.cmd('checkhealth ragrev')
  local report = user.await('the health report', function()
    return user.text():find('ragrev%-lsp setup') and user.text()
  end)
  vim.cmd('bwipeout')
  return report
end

user.notice('without drafts')

-- A lens follows the cursor, after an edit too.
local rounds = user.go_to('rounds()')
vim.fn.append(rounds + 1, '        if (String.valueOf(rounds) == "0") { return 1; }')
user.lens(user.go_to('rounds()'), '1 lesson')
vim.fn.append(0, '// 😋')
user.lens(user.go_to('rounds()'), '1 lesson')

local client = vim.lsp.get_clients({ name = 'ragrev' })[1]
client.settings.ragrev.starter = false
client:notify('workspace/didChangeConfiguration', { settings = client.settings })
local await = user.go_to('await')
user.await('no lens', function()
  return #user.lenses() == 0
end)
vim.cmd('Ragrev')
user.notice('no past review')
user.has(health(), 'Run :Ragrev learn')
vim.cmd('Ragrev search polling')
user.notice('no past threads to search')

vim.cmd('Ragrev learn past.jsonl')
user.notice('Learned 1 new thread')
user.lens(await, '1 similar review')
vim.cmd('Ragrev precedents')
user.has(user.float(), '+ job.join();')
user.go_to('await')
vim.lsp.buf.hover()
user.has(user.float(), 'Please do not poll')

vim.cmd('Ragrev search why is polling bad?')
local found = user.float()
for _, part in ipairs({ 'Please do not poll', '2024-03-01', 'fixed', '+ job.join();' }) do
  user.has(found, part)
end
vim.cmd('Ragrev search zebras')
user.notice('No thread has "zebras"')
user.go_to('rounds()')
vim.cmd('Ragrev search')
user.notice('No thread is on Poller.rounds')
user.go_to('await')

vim.cmd('Ragrev status')
assert(user.notice('threads learned: 1'):find('1, last on %d+%-%d+%-%d+ at %d+:%d+ UTC;'))
user.has(health(), 'threads learned: 1, last on ')
vim.cmd('Ragrev draft')
user.notice('no draft: ONNX Runtime')
vim.cmd('Ragrev file')
user.notice('in all of Poller.java')
vim.cmd('Ragrev cancel')
user.notice('nothing is running')
vim.cmd('Ragrev nonsense')
user.notice('there is no command "nonsense"')

assert(vim.deep_equal(vim.fn.getcompletion('Ragrev c', 'cmdline'), { 'cancel', 'changes' }))
assert(vim.deep_equal(vim.fn.getcompletion('Ragrev learn pa', 'cmdline'), { 'past.jsonl' }))

vim.cmd('helptags ' .. vim.fs.dirname(vim.api.nvim_get_runtime_file('doc/ragrev.txt', false)[1]))
vim.cmd('help :Ragrev')
for _, name in ipairs(vim.fn.getcompletion('Ragrev ', 'cmdline')) do
  user.has(user.text(), ':Ragrev ' .. name)
end

user.finish()
