"""C identifiers, for the rules that write C."""

_DIGITS = "0123456789"
_WORD = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_" + _DIGITS

def identifier(text):
    """Returns `text`, or fails unless it is a C identifier."""
    if not text or text[0] in _DIGITS or text.strip(_WORD):
        fail("%r is not a C identifier" % text)
    return text

def macro_name(text):
    """Autoconf's spelling: "sys/mman.h" is SYS_MMAN_H, and "void *" is VOID_P."""
    words = text.replace("*", " P").upper().split()
    return "".join([letter if letter in _WORD else "_" for letter in "_".join(words).elems()])
