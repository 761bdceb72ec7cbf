local user = require('user')

local function listed(part)
  return user.await('a quickfix entry with ' .. part, function()
    for i, entry in ipairs(vim.fn.getqflist()) do
      if entry.text:find(part, 1, true) then
        return i
      end
    end
  end)
end

user.await('the server', function()
  return vim.lsp.get_clients({ name = 'ragrev', bufnr = 0 })[1]
end)
local win = vim.api.nvim_get_current_win()

-- The model answers on one method of a closed file, and hangs on the other.
vim.cmd('Ragrev review')
user.await('a first comment', function()
  return vim.uv.fs_stat('held') and vim.iter(vim.diagnostic.get()):any(function(diagnostic)
    return diagnostic.message:find('Draft: This throws', 1, true)
  end)
end)
vim.cmd('Ragrev cancel')
user.notice('The review was stopped')
listed('Draft: This throws')
assert(vim.fn.getqflist({ winid = 0 }).winid ~= 0, 'the quickfix list is not open')
assert(vim.api.nvim_get_current_win() == win, 'the quickfix list took the cursor')

vim.cmd('Ragrev review')
user.notice('from the model in 1 changed Java file')
vim.cmd('cc ' .. listed('Draft: Arrays start at zero'))
user.lens(user.go_to('first'), 'Draft: Arrays start at zero')

user.go_to('return prices')
user.pick(vim.lsp.buf.code_action, 'Suggestion: Arrays')
user.await('the suggestion', function()
  return user.text():find('(prices)[0]', 1, true) and not user.find_diagnostic('Arrays start')
end)
assert(user.diagnostic('This throws').lnum == user.go_to('int each'), 'the comment did not follow its line')

user.pick(vim.lsp.buf.code_action, 'Dismiss')
user.await('the dismissal', function()
  return not user.find_diagnostic('This throws')
end)

user.finish()
