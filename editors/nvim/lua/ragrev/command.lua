-- The :Ragrev command.
local ragrev = require('ragrev')

local M = {}

local function execute(name, argument, on_result)
  local params = { command = 'ragrev.' .. name, arguments = { argument } }
  ragrev.request(vim.api.nvim_get_current_buf(), 'workspace/executeCommand', params, on_result)
end

--- Names the repository of the current buffer or, outside Java, the client's.
local function project(client)
  if client.attached_buffers[vim.api.nvim_get_current_buf()] then
    return { uri = vim.uri_from_bufnr(0) }
  end
  return { uri = vim.uri_from_fname(client.root_dir or vim.fn.getcwd()) }
end

---@type table<string, fun(client: vim.lsp.Client, args: string[])>
local subcommands = {}

function subcommands.draft(client)
  execute('reviewMethod', ragrev.here(client))
end

function subcommands.precedents(client)
  ragrev.show_evidence(ragrev.here(client), vim.api.nvim_get_current_buf())
end

function subcommands.file(client)
  execute('reviewFile', ragrev.here(client))
end

function subcommands.changes(client)
  execute('reviewChanges', project(client), function(result)
    if result.findings > 0 then
      vim.diagnostic.setqflist({ namespace = vim.lsp.diagnostic.get_namespace(client.id), title = 'ragrev' })
    end
  end)
end

--- The user may be typing by the time that it ends, so the cursor stays where it is.
function subcommands.review(client)
  local token = require('ragrev.progress').token(function()
    local namespace = vim.lsp.diagnostic.get_namespace(client.id)
    if #vim.diagnostic.get(nil, { namespace = namespace }) == 0 then
      return
    end
    vim.diagnostic.setqflist({ namespace = namespace, title = 'ragrev', open = false })
    if vim.fn.mode() == 'n' and vim.fn.getcmdwintype() == '' then
      local win = vim.api.nvim_get_current_win()
      vim.cmd('botright cwindow')
      vim.api.nvim_set_current_win(win)
    end
  end)
  local params = { command = 'ragrev.draftChanges', arguments = { project(client) }, workDoneToken = token }
  ragrev.request(vim.api.nvim_get_current_buf(), 'workspace/executeCommand', params)
end

function subcommands.lessons(client)
  ragrev.request(vim.api.nvim_get_current_buf(), 'ragrev/lessons', project(client), function(page)
    ragrev.float(page.value, 'Lessons')
  end)
end

function subcommands.search(client, args)
  local bufnr = vim.api.nvim_get_current_buf()
  local argument = client.attached_buffers[bufnr] and ragrev.here(client) or project(client)
  argument.words = table.concat(args, ' ')
  ragrev.request(bufnr, 'ragrev/search', argument, function(page)
    if #page.threads == 0 then
      ragrev.notify(vim.trim('no threads found. ' .. table.concat(page.notes, ' ')))
    else
      ragrev.float(page.value, 'Past reviews')
    end
  end)
end

function subcommands.teach(client, args)
  local argument = ragrev.here(client)
  argument.words = table.concat(args, ' ')
  ragrev.teach(argument, vim.api.nvim_get_current_buf())
end

function subcommands.undo(client)
  execute('undoDismiss', project(client))
end

function subcommands.restore(client)
  local bufnr, argument = vim.api.nvim_get_current_buf(), project(client)
  local function describe(dismissal)
    return ('%s: %s'):format(vim.trim((dismissal.path or 'everywhere') .. ' ' .. (dismissal.member or '')), dismissal.message)
  end
  ragrev.request(bufnr, 'ragrev/dismissals', argument, function(dismissals)
    if #dismissals == 0 then
      return ragrev.notify('nothing is dismissed')
    end
    vim.ui.select(dismissals, { prompt = 'Restore:', format_item = describe }, function(dismissal)
      if dismissal then
        argument.id = dismissal.id
        ragrev.request(bufnr, 'workspace/executeCommand', { command = 'ragrev.undoDismiss', arguments = { argument } })
      end
    end)
  end)
end

function subcommands.learn(client, args)
  local argument = project(client)
  if #args > 0 then
    argument.sources = vim.tbl_map(function(source)
      local path = vim.fs.abspath(source)
      return vim.uv.fs_stat(path) and path or source
    end, args)
  end
  execute('learn', argument)
end

function subcommands.setup(client)
  execute('setup', project(client))
end

function subcommands.status(client)
  ragrev.request(vim.api.nvim_get_current_buf(), 'ragrev/status', project(client), function(status)
    local models = status.problem or ('drafts by ' .. status.generator .. (status.device and ' on ' .. status.device or ''))
    ragrev.notify(('threads learned: %s; %s'):format(ragrev.learned(status), models))
  end)
end

function subcommands.cancel()
  if not require('ragrev.progress').cancel() then
    ragrev.notify('nothing is running')
  end
end

local function names()
  local list = vim.tbl_keys(subcommands)
  table.sort(list)
  return list
end

---@param args string[]
function M.run(args)
  local name = table.remove(args, 1) or 'precedents'
  local client = ragrev.client(vim.api.nvim_get_current_buf())
  if not subcommands[name] then
    ragrev.notify(('there is no command %q; use one of %s'):format(name, table.concat(names(), ', ')), vim.log.levels.ERROR)
  elseif not client then
    ragrev.notify('the server is not running; open a Java file, or see :checkhealth ragrev', vim.log.levels.ERROR)
  else
    subcommands[name](client, args)
  end
end

function M.complete(lead, line, column)
  local name = line:sub(1, column):match('Ragr%a*%s+(%S+)%s')
  if name then
    return name == 'learn' and vim.fn.getcompletion(lead, 'file') or {}
  end
  return vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, lead)
  end, names())
end

return M
