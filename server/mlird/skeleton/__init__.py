"""MLIR text as any dialect has it: comments, strings, markers, log text, lines, statements and bodies."""
