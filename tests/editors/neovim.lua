-- Usage: nvim --clean --headless -n -l neovim.lua PYTHON FILE PATTERN
-- Prints, as JSON, the errors of FILE, then the hover and the definition at the first match of PATTERN.
-- Lines count from 1, and columns are bytes from 0, as Neovim has them.
local python, file, pattern = arg[1], arg[2], arg[3]
local PATIENCE_MS = 30000

vim.filetype.add({ extension = { toy = 'toy', ttir = 'mlir', ttgir = 'mlir' } })
vim.lsp.config('mlird', {
  cmd = { python, '-P', '-m', 'mlird' },
  filetypes = { 'mlir', 'toy' },
  root_markers = { 'mlird.toml', '.git' },
})
vim.lsp.enable('mlird')
vim.cmd.edit(vim.fn.fnameescape(file))

local function await(what, condition)
  assert(vim.wait(PATIENCE_MS, condition), 'gave up waiting for ' .. what)
end

local function errors()
  return vim.tbl_map(function(found)
    return vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1]
  end, vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR }))
end

await('an error', function() return #errors() > 0 end)
local seen = { errors = errors() }

assert(vim.fn.search(pattern) > 0, 'no match for ' .. pattern)
local client = vim.lsp.get_clients({ name = 'mlird' })[1]
local position = vim.lsp.util.make_position_params(0, client.offset_encoding)
seen.hover = assert(client:request_sync('textDocument/hover', position, PATIENCE_MS)).result.contents.value

local use = vim.api.nvim_win_get_cursor(0)
vim.lsp.buf.definition()
await('the jump', function() return not vim.deep_equal(vim.api.nvim_win_get_cursor(0), use) end)
seen.definition = vim.api.nvim_win_get_cursor(0)

-- Putting the defined name in place of the faulty one is an incremental edit, in the same units.
local fault = vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })[1]
local name = vim.fn.matchstr(vim.api.nvim_get_current_line():sub(seen.definition[2] + 1), [[^%\?\w\+]])
vim.api.nvim_buf_set_text(0, fault.lnum, fault.col, fault.end_lnum, fault.end_col, { name })
await('the error to go', function() return #errors() == 0 end)

io.stdout:write(vim.json.encode(seen))
