---@type vim.lsp.Config
return {
  cmd = { 'ragrev-lsp' },
  filetypes = { 'java' },
  root_markers = { '.git' },
  capabilities = { workspace = { codeLens = { refreshSupport = true } } }, -- Neovim 0.11 has it from ragrev.lens
  commands = {
    ['ragrev.showEvidence'] = function(command, context)
      require('ragrev').show_evidence(command.arguments[1], context.bufnr)
    end,
    ['ragrev.teach'] = function(command, context)
      require('ragrev').teach(command.arguments[1], context.bufnr)
    end,
  },
  handlers = {
    ['workspace/codeLens/refresh'] = function(...)
      return require('ragrev.lens').on_refresh(...)
    end,
    ['$/progress'] = function(...)
      return require('ragrev.progress').on_progress(...)
    end,
  },
}
