"""The Toy language: grammar, scopes, shapes and lowering."""
