"""Conversations, in the shapes that chat APIs and data sets give them. No field with a value is left out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from misslens.review.content.blocks import Block, BlockStyle, outline
from misslens.review.content.nested import Nested, children_of, parse_nested

Record = dict[str, Nested]

_SPEAKER_KEYS = ("role", "from", "speaker", "author", "sender")
_TEXT_KEYS = ("content", "value", "text", "parts", "message", "utterance")
_CALL_KEYS = ("tool_calls", "function_call")
_ARGUMENT_KEYS = ("arguments", "input", "args")
_INSTRUCTING_SPEAKERS = ("system", "developer")
_REPLYING_SPEAKERS = ("assistant", "gpt", "model", "bot", "ai", "agent", "tool", "function")


class Turn(NamedTuple):
    """One message of a conversation."""

    speaker: str
    content: Nested
    calls: list[Nested]
    other_fields: Record

    @property
    def is_instruction(self) -> bool:
        return self.speaker.lower() in _INSTRUCTING_SPEAKERS


class Conversation(NamedTuple):
    """The turns, and the other fields of a record that held them."""

    turns: list[Turn]
    other_fields: Record


def as_conversation(value: Nested) -> Conversation | None:
    """The conversation, if the value is a list of messages or a record that has one."""
    if turns := _turns_in(value):
        return Conversation(turns, {})
    if isinstance(value, dict):
        for key, field in value.items():
            if turns := _turns_in(field):
                return Conversation(turns, _filled_fields(value, but=[key]))
    return None


def _turns_in(value: Nested) -> list[Turn]:
    """Empty unless every item is a message."""
    if not isinstance(value, list):
        return []
    turns = []
    for message in value:
        turn = _as_turn(message) if isinstance(message, dict) else None
        if turn is None:
            return []
        turns.append(turn)
    return turns


def _as_turn(message: Record) -> Turn | None:
    speaker_key = _first_filled(message, _SPEAKER_KEYS)
    speaker = message.get(speaker_key)
    if not isinstance(speaker, str) or message.keys().isdisjoint((*_TEXT_KEYS, *_CALL_KEYS)):
        return None
    text_key = _first_filled(message, _TEXT_KEYS)
    call_key = _first_filled(message, _CALL_KEYS)
    other_fields = _filled_fields(message, but=[speaker_key, text_key, call_key])
    return Turn(speaker, message.get(text_key), _as_list(message.get(call_key)), other_fields)


def _first_filled(record: Record, keys: Sequence[str]) -> str:
    return next((key for key in keys if record.get(key) is not None), keys[0])


def _filled_fields(record: Record, *, but: Sequence[str]) -> Record:
    """Parquet gives each record the fields of all the others, as nulls."""
    return {key: value for key, value in record.items() if key not in but and value not in (None, [])}


def _as_list(value: Nested) -> list[Nested]:
    return children_of(value) if value is None or isinstance(value, list) else [value]


def conversation_blocks(conversation: Conversation) -> Iterator[Block]:
    speakers = [turn.speaker for turn in conversation.turns if not turn.is_instruction]
    asking_speaker = next((speaker for speaker in speakers if speaker.lower() not in _REPLYING_SPEAKERS), None)
    for turn in conversation.turns:
        for block in turn_blocks(turn):
            yield block._replace(is_shaded=turn.speaker == asking_speaker)
    yield from _field_blocks(conversation.other_fields)


def turn_blocks(turn: Turn) -> Iterator[Block]:
    yield Block(BlockStyle.SPEAKER, turn.speaker)
    for part in _as_list(turn.content):
        yield from _part_blocks(part)
    for call in turn.calls:
        yield from _call_blocks(call)
    yield from _field_blocks(turn.other_fields)


def _field_blocks(fields: Record) -> Iterator[Block]:
    if fields:
        yield from outline(fields)


def _part_blocks(part: Nested) -> Iterator[Block]:
    if not isinstance(part, dict):
        yield from outline(part)
    elif isinstance(part.get("text"), str):
        yield from outline(part["text"])
        yield from _field_blocks(_filled_fields(part, but=["type", "text"]))
    elif part.get("type") in ("tool_use", "tool_call", "function_call"):
        yield from _call_blocks(part)
    else:
        yield from _field_blocks(_filled_fields(part, but=[]))


def _call_blocks(call: Nested) -> Iterator[Block]:
    if not isinstance(call, dict):
        yield from outline(call)
        return
    function = call.get("function")
    if isinstance(function, dict):
        call = _filled_fields(call, but=["function"]) | function
    name = call.get("name")
    if not isinstance(name, str):
        yield from outline(call)
        return
    yield Block(BlockStyle.TEXT, name, key="calls")
    arguments_key = _first_filled(call, _ARGUMENT_KEYS)
    arguments = call.get(arguments_key)
    if isinstance(arguments, str):
        arguments = parse_nested(arguments) or arguments
    if arguments:
        yield from outline(arguments, depth=1)
    yield from _field_blocks(_filled_fields(call, but=["type", "name", arguments_key]))
