local user = require('user')

user.diagnostic('routes') -- its fix was never saved
assert(not user.find_diagnostic('pages'), 'the dismissed finding is back')

user.pick(function()
  vim.cmd('Ragrev restore')
end, 'Router.java')
user.diagnostic('pages')

vim.cmd('Ragrev changes')
user.await('the quickfix list', function()
  return vim.iter(vim.fn.getqflist()):any(function(item)
    return vim.endswith(vim.api.nvim_buf_get_name(item.bufnr), 'Other.java')
  end)
end)

user.finish()
