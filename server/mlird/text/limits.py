"""The sizes up to which mlird promises to work."""

MAX_FILE_SIZE = 256 * 1024 * 1024
MAX_NESTING = 2000
MAX_DIAGNOSTICS = 1000

# The parsers descend recursively. Calls between Python functions use no C stack, so a high limit is safe.
RECURSION_LIMIT = MAX_NESTING * 25
