-- Usage: nvim --clean --headless -n -l neovim_dump.lua PYTHON FILE
-- Prints, as JSON, what a lens, a code action and a definition do in a pass dump. Lines count from 1.
local PATIENCE_MS = 30000

vim.lsp.config('mlird', { cmd = { arg[1], '-P', '-m', 'mlird' }, filetypes = { 'mlir' } })
vim.lsp.enable('mlird')
vim.cmd.edit(vim.fn.fnameescape(arg[2]))

local function await(what, condition)
  assert(vim.wait(PATIENCE_MS, condition), 'gave up waiting for ' .. what)
end

await('the server', function() return #vim.lsp.get_clients({ name = 'mlird' }) > 0 end)
local client, dump = vim.lsp.get_clients({ name = 'mlird' })[1], vim.api.nvim_get_current_buf()
local seen = {}

local function ask(method)
  local params = { textDocument = vim.lsp.util.make_text_document_params(dump) }
  return assert(client:request_sync('textDocument/' .. method, params, PATIENCE_MS)).result
end

local function line_after(what, act)
  local before = vim.fn.line('.')
  act()
  await(what, function() return vim.fn.line('.') ~= before end)
  return vim.fn.line('.')
end

seen.outline = vim.tbl_map(function(symbol) return symbol.name end, ask('documentSymbol'))
local lenses = ask('codeLens')
local function lens(title)
  return vim.iter(lenses):find(function(each) return vim.startswith(each.command.title, title) end).command
end
seen.next_change = line_after('the lens', function() client:exec_cmd(lens('next change')) end)

vim.fn.search('call @\\zshelper')
seen.callee = line_after('the definition', vim.lsp.buf.definition)

vim.cmd('normal! G')
vim.fn.search('acme.square', 'b')
local function is_about_passes(action) return vim.startswith(action.title, 'Which pass') end
seen.birth = line_after('the action', function() vim.lsp.buf.code_action({ apply = true, filter = is_about_passes }) end)

client:exec_cmd(lens('5:'))
await('the diff', function() return vim.api.nvim_get_current_buf() ~= dump end)
seen.diff = vim.api.nvim_buf_get_lines(0, 0, -1, false)

io.stdout:write(vim.json.encode(seen))
