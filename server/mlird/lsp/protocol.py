"""pygls's protocol, changed so that every request gets a reply. Only this module uses private members of pygls."""

from __future__ import annotations

import asyncio
import json
import logging
from collections.abc import Callable
from typing import Any

import cattrs
from lsprotocol import types, validators
from pygls import exceptions
from pygls.protocol import LanguageServerProtocol, default_converter
from pygls.protocol.json_rpc import MsgId, RPCMessage

logger = logging.getLogger(__name__)


class RequestFailed(exceptions.JsonRpcException):
    CODE = types.LSPErrorCodes.RequestFailed.value


class EncodedJson(str):
    """A value that is JSON text already: for what an editor gets after each edit, lsprotocol's classes are too slow."""


class Protocol(LanguageServerProtocol):
    deliver: Callable[[object], object]
    """Takes each message's JSON from the reading thread to `admit`."""
    is_initialized = False
    is_shut_down = False
    has_failed = False
    """Set by the server's error handler, which alone hears of a result that pygls could not encode."""

    def structure_message(self, data: dict[str, Any]) -> dict[str, Any]:
        """The reading thread leaves that to `admit`, because the decoding of a reply depends on what was asked."""
        return data

    def handle_message(self, message: object) -> None:
        self.deliver(message)

    def admit(self, data: object) -> RPCMessage | None:
        """The typed message. pygls would leave a wrong one with no reply, and here it gets its error."""
        fields = data if isinstance(data, dict) else {}
        identifier = fields["id"] if type(fields.get("id")) in (int, str) else None
        is_reply = "method" not in fields and ("result" in fields or "error" in fields)
        try:
            if isinstance(data, Exception):
                raise exceptions.JsonRpcParseError(f"the message could not be read as JSON in UTF-8: {data}")
            return self._structure(fields if is_reply else self._checked(fields, identifier))
        except exceptions.JsonRpcException as error:
            if is_reply:
                return types.ResponseErrorMessage(identifier or "", error.to_response_error())  # type: ignore[return-value]
            if "id" in fields or "method" not in fields:
                self._send_response(identifier, error=error.to_response_error())
            elif isinstance(error, exceptions.JsonRpcInvalidParams):
                logger.error("ignored %s: %s", fields["method"], error.message)
            return None

    def dispatch(self, message: RPCMessage) -> None:
        super().handle_message(message)
        # Private: pygls would keep the result of each command and built-in notification for ever.
        for identifier in [key for key, future in self._request_futures.items() if future.done()]:
            del self._request_futures[identifier]

    def end_with_request(self) -> None:
        """Has `$/cancelRequest` reach the task of a command, which pygls answers for but leaves running."""
        if self.msg_id in self._request_futures and (task := asyncio.current_task()):
            self._request_futures[self.msg_id].add_done_callback(lambda _: task.cancel())

    def notify_encoded(self, method: str, params: EncodedJson) -> None:
        self._write(f'"method":"{method}","params":{params}')

    def _send_response(
        self, msg_id: MsgId | None, result: Any | None = None, error: types.ResponseError | None = None
    ) -> None:
        # Private: pygls has no other way to reply, nor one to send a result that is encoded already.
        if isinstance(result, EncodedJson):
            self._write(f'"id":{json.dumps(msg_id)},"result":{result}')
            return
        self.has_failed = False
        super()._send_response(msg_id, result, error)  # type: ignore[arg-type]
        if self.has_failed:
            raise TypeError("the result is not JSON")

    def _write(self, fields: str) -> None:
        body = f'{{"jsonrpc":"{self.VERSION}",{fields}}}'.encode()
        if self.writer:
            self.writer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    def _checked(self, fields: dict[str, Any], identifier: MsgId | None) -> dict[str, Any]:
        method, is_request = fields.get("method"), "id" in fields
        if not isinstance(method, str) or fields.get("jsonrpc") != self.VERSION or (is_request and identifier is None):
            raise exceptions.JsonRpcInvalidRequest("this is not a JSON-RPC 2.0 message")
        if self.is_shut_down and method != types.EXIT:
            raise exceptions.JsonRpcInvalidRequest("the server has been shut down")
        if self.is_initialized and method == types.INITIALIZE:
            raise exceptions.JsonRpcInvalidRequest("the server is initialized already")
        if not self.is_initialized and method not in (types.INITIALIZE, types.EXIT):
            raise exceptions.JsonRpcServerNotInitialized("the first request must be 'initialize'")
        is_served = method in self.fm.features or method in self.fm.builtin_features or method == types.CANCEL_REQUEST
        if not is_served or (method in types.METHOD_TO_TYPES and is_request != bool(self.get_result_type(method))):
            raise exceptions.JsonRpcMethodNotFound.of(method)
        params = None if method in (types.SHUTDOWN, types.EXIT) else fields.get("params") or {}
        if method == types.INITIALIZE:
            # Clients are older and newer than lsprotocol. What it can't read counts as not supported.
            params = {"capabilities": {}} | _fitting(params, self._fits_initialize)
        return fields | {"params": params}

    def _fits_initialize(self, params: Any) -> bool:
        try:
            self.fm.converter.structure({"capabilities": {}} | params, types.InitializeParams)
        except Exception:
            return False
        return True

    def _structure(self, fields: dict[str, Any]) -> RPCMessage:
        try:
            message: RPCMessage = super().structure_message({"jsonrpc": self.VERSION} | fields)
        except exceptions.JsonRpcException as error:
            raise exceptions.JsonRpcInvalidParams("; ".join(cattrs.transform_error(error.__cause__ or error))) from None
        return message


def strict_converter() -> cattrs.Converter:
    """cattrs would make "None" of a null and 0 of "0", and refuse enum values that are newer than lsprotocol."""
    converter: cattrs.Converter = default_converter()  # type: ignore[no-untyped-call]

    def checked(value: object, wanted: type) -> object:
        if not issubclass(wanted, type(value)):
            raise TypeError(wanted)
        return value

    for kind in (bool, int, str):
        converter.register_structure_hook(kind, checked)
    converter.register_structure_hook(types.Position, lambda at, _: clamped_position(at["line"], at["character"]))
    # JSON-RPC wants a null `id` where a message had none that could be read, and lsprotocol leaves it out.
    unstructure_error = converter.get_unstructure_hook(types.ResponseErrorMessage)
    converter.register_unstructure_hook(types.ResponseErrorMessage, lambda it: {"id": None} | unstructure_error(it))
    return converter


def clamped_position(line: int, character: int) -> types.Position:
    """Some clients name the end of a line by a huge number, and a `loc(...)` may hold any."""
    return types.Position(min(line, validators.UINTEGER_MAX_VALUE), min(character, validators.UINTEGER_MAX_VALUE))


def _fitting(value: Any, fits: Callable[[Any], bool]) -> Any:
    """A JSON value without those of its parts that keep it from fitting."""
    if fits(value) or not isinstance(value, list | dict):
        return value
    if isinstance(value, list):
        return [item for item in value if fits([item])]
    parts = {key: _fitting(part, lambda inner, key=key: fits({key: inner})) for key, part in value.items()}  # type: ignore[misc]
    return {key: part for key, part in parts.items() if fits({key: part})}
