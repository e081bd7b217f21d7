"""Protocol buffers by field number, so that the mocks share nothing with the code that they test."""

import hashlib


def varint(value):
    out = bytearray()
    while value > 127:
        out.append(value & 127 | 128)
        value >>= 7
    return bytes([*out, value])


def encode(*fields):
    """Each field is (number, value), and a value is an int, a str or bytes."""
    out = b""
    for number, value in fields:
        if isinstance(value, int):
            out += varint(number << 3) + varint(value)
        else:
            data = value.encode() if isinstance(value, str) else value
            out += varint(number << 3 | 2) + varint(len(data)) + data
    return out


class Message:
    """Raises ValueError for bytes that are no message."""

    def __init__(self, data):
        self.data, self.at, self.fields = data, 0, []
        while self.at < len(data):
            tag, value = self.varint(), self.varint()
            if tag & 7 == 2 and self.at + value <= len(data):
                value, self.at = data[self.at : self.at + value], self.at + value
            elif tag & 7 != 0:
                raise ValueError("not a message")
            self.fields.append((tag >> 3, value))

    def varint(self):
        value = 0
        for shift, byte in enumerate(self.data[self.at : self.at + 10]):
            value |= (byte & 127) << 7 * shift
            if byte < 128:
                self.at += shift + 1
                return value
        raise ValueError("a number is cut short")

    def all(self, number):
        return [value for field, value in self.fields if field == number]

    def get(self, number, default=b""):
        return next(iter(self.all(number)), default)

    def child(self, number):
        return Message(self.get(number))

    def children(self, number):
        return [Message(value) for value in self.all(number)]

    def hash(self, number):
        """Of the Digest in that field."""
        return self.child(number).get(1).decode()


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def digest(data):
    return encode((1, sha256(data)), *([(2, len(data))] if data else []))
