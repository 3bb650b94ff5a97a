"""The features of a lit test's directives, in either language."""
