-- Keeps the code lenses in step with the cursor and the server.
local M = {}

---@param client vim.lsp.Client
---@param bufnr integer
function M.attach(client, bufnr)
  if vim.tbl_get(client.settings, 'ragrev', 'codeLens') ~= false then
    vim.lsp.codelens.enable(true, { bufnr = bufnr })
  end

  local last
  local function report_cursor()
    if not vim.lsp.buf_is_attached(bufnr, client.id) then
      return true -- deletes the autocommand
    end
    local row = vim.api.nvim_win_get_cursor(0)[1]
    if vim.api.nvim_get_current_buf() == bufnr and row ~= last then
      last = row
      client:notify('ragrev/cursor', vim.lsp.util.make_position_params(0, client.offset_encoding))
    end
  end
  vim.api.nvim_create_autocmd({ 'CursorMoved', 'CursorMovedI', 'BufEnter' }, {
    group = vim.api.nvim_create_augroup('ragrev.cursor.' .. bufnr, {}),
    buffer = bufnr,
    callback = report_cursor,
  })
  report_cursor()
end

--- Neovim 0.12.2 skips a refresh while it has a timer for a request of its own,
--- and keeps that timer after it has fired, so one edit would end all refreshes.
function M.on_refresh(...)
  for _, provider in pairs(vim.tbl_get(vim.lsp, '_capability', 'all', 'codelens', 'active') or {}) do
    if provider.timer and provider.timer:is_closing() then
      provider.timer = nil
    end
  end
  return vim.lsp.handlers['workspace/codeLens/refresh'](...)
end

return M
