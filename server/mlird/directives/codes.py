"""The diagnostic codes for lit tests. They are public: add to them, but never rename one."""

MISSPELT = "filecheck-misspelt"
MISSING_COLON = "filecheck-missing-colon"
INACTIVE_PREFIX = "filecheck-inactive-prefix"
UNUSED_PREFIX = "filecheck-unused-prefix"
UNDEFINED_VARIABLE = "filecheck-undefined-variable"
INVALID_VARIABLE = "filecheck-invalid-variable"
UNCLOSED = "filecheck-unclosed"
INVALID_REGEX = "filecheck-invalid-regex"
EMPTY_PATTERN = "filecheck-empty-pattern"
NO_PREVIOUS = "filecheck-no-previous"
LABEL_VARIABLE = "filecheck-label-variable"
TEST_FAILED = "test-failed"

CODES: dict[str, str] = {
    MISSPELT: "Warning: a word is a near miss of a directive, such as `CHEKC:`, `expected-eror` or `// ----`.",
    MISSING_COLON: "Warning: a directive or a `RUN` lacks its colon, so it does nothing.",
    INACTIVE_PREFIX: "Warning, once for each prefix: no RUN line enables it.",
    UNUSED_PREFIX: "Warning: a RUN line enables a prefix that no directive has.",
    UNDEFINED_VARIABLE: "Warning: no earlier directive, and no `-D`, defines the variable.",
    INVALID_VARIABLE: "Warning: FileCheck takes `[[` for the start of a variable, and no name follows.",
    UNCLOSED: "Warning: a `{{` or `[[` is not closed.",
    INVALID_REGEX: "Warning: FileCheck refuses a regular expression, such as `{{.*?}}`.",
    EMPTY_PATTERN: "Warning: a directive has no pattern, or an `-EMPTY` has one.",
    NO_PREVIOUS: "Warning: a `-NEXT`, `-SAME` or `-EMPTY` has no match to follow.",
    LABEL_VARIABLE: "Warning: a `-LABEL` defines or uses a variable.",
    TEST_FAILED: "The last run of the test failed here.",
}
