local user = require('user')

user.lens(user.go_to('canShip'), 'starter example')
vim.cmd('Ragrev')
user.has(user.float(), 'equals()')

user.finish()
