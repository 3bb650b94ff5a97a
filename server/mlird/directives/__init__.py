"""The directives of a lit test: lit's own, FileCheck's, and the `expected-*` comments. Nothing here runs a program."""
