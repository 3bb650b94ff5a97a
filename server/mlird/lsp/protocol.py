"""pygls's protocol, changed so that every request gets a reply and messages stay plain JSON.

Turning messages into lsprotocol's classes and back costs more than most answers do, and fails on enum values that
are newer than lsprotocol. Handlers therefore take `Params` and return JSON, or a `Future` of it.
"""

from __future__ import annotations

import json
import logging
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING, Any

from lsprotocol import types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInternalError,
    JsonRpcInvalidRequest,
    JsonRpcMethodNotFound,
    JsonRpcParseError,
    JsonRpcRequestCancelled,
)
from pygls.protocol import LanguageServerProtocol

from mlird.lsp.params import Params
from mlird.lsp.transport import Unreadable

if TYPE_CHECKING:
    from mlird.lsp.transport import Connection

logger = logging.getLogger(__name__)

MessageId = int | str


class RequestFailed(JsonRpcException):
    CODE = types.LSPErrorCodes.RequestFailed.value


class NotInitialized(JsonRpcException):
    CODE = types.ErrorCodes.ServerNotInitialized.value
    MESSAGE = "the first request must be 'initialize'"


class EncodedJson(str):
    """A value that is JSON text already."""


class Protocol(LanguageServerProtocol):
    connection: Connection
    is_initialized = False
    is_shut_down = False

    def receive(self, message: object) -> None:
        """Handles whatever came from the client."""
        if isinstance(message, Unreadable):
            self._send_error(None, JsonRpcParseError(message.reason))
            if message.is_too_large:
                self.show_message(types.MessageType.Error, message.reason)
            return
        fields = message if isinstance(message, dict) else {}
        method, identifier = fields.get("method"), fields.get("id")
        if type(identifier) not in (int, str):
            identifier = None
        if isinstance(method, str) and "id" not in fields:
            self._handle_notification(method, fields.get("params"))
        elif isinstance(method, str) and identifier is not None and fields.get("jsonrpc") == self.VERSION:
            self._handle_request(identifier, method, fields.get("params"))
        elif method is not None or not ("result" in fields or "error" in fields):
            self._send_error(identifier, JsonRpcInvalidRequest("this is not a JSON-RPC 2.0 message"))
        elif identifier in self._result_types:
            failure = types.ResponseError(code=JsonRpcException.CODE, message=str(fields.get("error")))
            self._handle_response(identifier, fields.get("result"), failure if "error" in fields else None)

    def notify_json(self, method: str, params: object) -> None:
        self.connection.send(f'{{"jsonrpc":"{self.VERSION}","method":"{method}","params":{self._encode(params)}}}')

    def show_message(self, kind: types.MessageType, message: str) -> None:
        self.notify(types.WINDOW_SHOW_MESSAGE, types.ShowMessageParams(type=kind, message=f"mlird: {message}"))

    def cancel_request(self, params: Params) -> None:
        self._handle_cancel_notification(params.identifier("id"))

    def _register_builtin_features(self) -> None:
        """The server handles the lifecycle and the documents itself: pygls's text store splits lines wrongly."""

    def _handle_notification(self, method_name: str, params: Any) -> None:
        if method_name != types.EXIT and (self.is_shut_down or not self.is_initialized):
            return
        try:
            if not _is_request(method_name):
                self._get_handler(method_name)(Params(params))
        except JsonRpcMethodNotFound:
            pass
        except JsonRpcException as error:
            logger.error("ignored %s: %s", method_name, error.message)
        except BrokenPipeError:
            raise
        except Exception:
            logger.exception("%s failed", method_name)

    def _handle_request(self, msg_id: MessageId, method_name: str, params: Any) -> None:
        try:
            if self.is_shut_down:
                raise JsonRpcInvalidRequest("the server has been shut down")
            if not self.is_initialized and method_name != types.INITIALIZE:
                raise NotInitialized()
            if not _is_request(method_name):
                raise JsonRpcMethodNotFound.of(method_name)
            result = self._get_handler(method_name)(Params(params))
        except Exception as error:
            self._send_error(msg_id, error, method_name)
            return
        if isinstance(result, Future):
            self._request_futures[msg_id] = result
            result.add_done_callback(partial(self._send_outcome, msg_id, method_name))
        else:
            self._send_result(msg_id, result, method_name)

    def _send_outcome(self, identifier: MessageId, method: str, outcome: Future[Any]) -> None:
        self._request_futures.pop(identifier, None)
        if error := JsonRpcRequestCancelled() if outcome.cancelled() else outcome.exception():
            self._send_error(identifier, error, method)
        else:
            self._send_result(identifier, outcome.result(), method)

    def _send_result(self, identifier: MessageId, result: object, method: str) -> None:
        try:
            encoded = self._encode(result)
        except Exception as error:
            self._send_error(identifier, error, method)
        else:
            self.connection.send(f'{{"jsonrpc":"{self.VERSION}","id":{json.dumps(identifier)},"result":{encoded}}}')

    def _send_error(self, identifier: MessageId | None, error: BaseException, method: str = "a request") -> None:
        if not isinstance(error, JsonRpcException):
            logger.error("%s failed", method, exc_info=error)
            error = JsonRpcInternalError(f"mlird failed with {type(error).__name__}; its log has the details")
        self._send_data({"jsonrpc": self.VERSION, "id": identifier, "error": error.to_response_error()})

    def _send_data(self, data: Any) -> None:
        self.connection.send(self._encode(data))

    def _encode(self, data: object) -> str:
        if isinstance(data, EncodedJson):
            return data
        return json.dumps(data, default=self._serialize_message, separators=(",", ":"), check_circular=False)


def _is_request(method: str) -> bool:
    """Whether the protocol gives the method a reply."""
    return method in types.METHOD_TO_TYPES and types.METHOD_TO_TYPES[method][1] is not None
