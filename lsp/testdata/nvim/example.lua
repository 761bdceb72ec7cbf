local user = require('user')

user.lens(user.go_to('void load'), 'lesson')
vim.cmd('Ragrev')
user.has(user.float(), 'model-written')
user.has(user.diagnostic('printStackTrace').message, ', starter)')

user.finish()
