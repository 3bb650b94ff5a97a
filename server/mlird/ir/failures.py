"""What becomes of an exception in a rule or a parser hook. The rest of the file is still checked."""

from __future__ import annotations

from mlird.ir.form import Finding, Form
from mlird.text.diagnostics import INTERNAL_ERROR, Severity, failure_of


def own_failure(form: Form, verb: str, error: Exception) -> Finding:
    """A warning and not an error, because the op may well be right."""
    import logging

    logging.getLogger(__name__).error("could not %s '%s'", verb, form.name, exc_info=error)
    message = f"mlird {failure_of(error)}, so this '{form.name}' is not checked"
    return Finding(INTERNAL_ERROR, message, severity=Severity.WARNING)
