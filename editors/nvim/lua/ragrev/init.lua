-- Requests to the server, and the window that shows its pages.
local M = {}

---@param message string
---@param level? integer
function M.notify(message, level)
  vim.notify('ragrev: ' .. message, level or vim.log.levels.INFO)
end

--- Returns the client of a buffer or, outside Java, any that is running.
---@param bufnr integer
---@return vim.lsp.Client?
function M.client(bufnr)
  return vim.lsp.get_clients({ name = 'ragrev', bufnr = bufnr })[1] or vim.lsp.get_clients({ name = 'ragrev' })[1]
end

--- Returns the cursor as the argument of a command.
---@param client vim.lsp.Client
function M.here(client)
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  return { uri = params.textDocument.uri, position = params.position }
end

--- Sends a request, and shows its error if it fails.
---@param on_result? fun(result: any)
function M.request(bufnr, method, params, on_result)
  local client = M.client(bufnr)
  if not client then
    return
  end
  client:request(method, params, function(err, result)
    if err then
      M.notify(err.message, vim.log.levels.WARN)
    elseif on_result then
      on_result(result)
    end
  end, bufnr)
end

--- Says how many threads a status counts, and when they were last learned.
function M.learned(status)
  return status.threads .. (status.learned and status.learned:gsub('^(.-)T(%d+:%d+).*', ', last on %1 at %2 UTC') or '')
end

--- Shows Markdown in a floating window, which takes the focus so that it can be scrolled.
---@param markdown string
---@param title string
function M.float(markdown, title)
  local _, win = vim.lsp.util.open_floating_preview(vim.split(markdown, '\n'), 'markdown', {
    title = ' ' .. title .. ' ',
    border = vim.o.winborder == '' and 'rounded' or nil,
    max_width = 100,
    close_events = { 'CursorMoved', 'InsertEnter' },
  })
  vim.wo[win].concealcursor = 'n'
  vim.api.nvim_set_current_win(win)
end

--- Shows the evidence for a finding, or the precedents of a method.
function M.show_evidence(target, bufnr)
  M.request(bufnr, 'ragrev/evidence', target, function(page)
    if not page then
      M.notify('no past review is about code like this')
    elseif vim.api.nvim_get_current_buf() == bufnr then
      M.float(page.value, 'Past reviews')
    end
  end)
end

--- Makes a rule of the edit at a place, and asks for its sentence if it has none. The server asks before it saves.
function M.teach(target, bufnr)
  local function send(words)
    if words then
      local argument = vim.tbl_extend('force', target, { words = words })
      M.request(bufnr, 'workspace/executeCommand', { command = 'ragrev.teach', arguments = { argument } })
    end
  end
  if target.words and target.words ~= '' then
    return send(target.words)
  end
  vim.ui.input({ prompt = 'What to do, and why: ' }, send)
end

return M
