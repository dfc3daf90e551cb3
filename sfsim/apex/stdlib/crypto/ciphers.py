"""AES in CBC mode."""

import re
from typing import TYPE_CHECKING

from sfsim.apex.registry import apex
from sfsim.apex.runtime.exceptions import null_argument
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.randomness import generator
from sfsim.apex.stdlib.strings.work import charge_for_making
from sfsim.errors import InvalidParameterValueException, SecurityException, Unsupported

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers import Cipher, modes

_BLOCK = 16
_CLEAR_BYTES_MAX = 1_048_576
_CIPHER_US = 50  # assumed


@apex("static Blob Crypto.generateAesKey(Integer)")
def generate_key(rt: Runtime, bits: int) -> bytes:
    if bits not in (128, 192, 256):
        raise InvalidParameterValueException("Invalid key size. Must be 128, 192 or 256.")
    return generator(rt).randbytes(bits // 8)


def _cipher(algorithm: str, key: bytes, vector: bytes | None) -> "Cipher[modes.CBC]":
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

    if algorithm.upper() == "AES256-GCM":
        raise Unsupported("Crypto with AES256-GCM")
    named = re.fullmatch("AES(128|192|256)(?:-CBC)?", algorithm.upper())
    if not named:
        raise InvalidParameterValueException(
            f"Invalid algorithm '{algorithm}'. Must be AES128, AES192, or AES256."
        )
    if len(key) * 8 != int(named[1]):
        raise InvalidParameterValueException(f"Invalid private key. Must be {int(named[1]) // 8} bytes.")
    if vector is None:
        null_argument()
    if len(vector) != _BLOCK:
        raise InvalidParameterValueException(f"Invalid initialization vector. Must be {_BLOCK} bytes.")
    return Cipher(algorithms.AES(key), modes.CBC(vector))


def _take(rt: Runtime, data: bytes, size_max: int) -> None:
    if len(data) > size_max:
        raise InvalidParameterValueException(
            f"Invalid data. Input data is {len(data)} bytes, which exceeds the limit of {size_max} bytes."
        )
    charge_for_making(rt, len(data))


@apex("static Blob Crypto.encrypt(String, Blob, Blob?, Blob)", cpu_us=_CIPHER_US)
def encrypt(rt: Runtime, algorithm: str, key: bytes, vector: bytes | None, clear: bytes) -> bytes:
    encryptor = _cipher(algorithm, key, vector).encryptor()
    _take(rt, clear, _CLEAR_BYTES_MAX)
    padding = _BLOCK - len(clear) % _BLOCK
    return encryptor.update(clear + bytes([padding]) * padding) + encryptor.finalize()


@apex("static Blob Crypto.decrypt(String, Blob, Blob?, Blob)", cpu_us=_CIPHER_US)
def decrypt(rt: Runtime, algorithm: str, key: bytes, vector: bytes | None, secret: bytes) -> bytes:
    from cryptography.hazmat.primitives.padding import PKCS7

    decryptor, unpadder = _cipher(algorithm, key, vector).decryptor(), PKCS7(_BLOCK * 8).unpadder()
    _take(rt, secret, _CLEAR_BYTES_MAX + 2 * _BLOCK)
    if len(secret) % _BLOCK:
        raise SecurityException("Input length must be multiple of 16 when decrypting with padded cipher")
    try:
        return unpadder.update(decryptor.update(secret) + decryptor.finalize()) + unpadder.finalize()
    except ValueError:
        raise SecurityException(
            "Given final block not properly padded. Such issues can arise if a bad key is used during "
            "decryption."
        ) from None


@apex("static Blob Crypto.encryptWithManagedIV(String, Blob, Blob)", cpu_us=_CIPHER_US)
def encrypt_with_managed_vector(rt: Runtime, algorithm: str, key: bytes, clear: bytes) -> bytes:
    vector = generator(rt).randbytes(_BLOCK)
    return vector + encrypt(rt, algorithm, key, vector, clear)


@apex("static Blob Crypto.decryptWithManagedIV(String, Blob, Blob)", cpu_us=_CIPHER_US)
def decrypt_with_managed_vector(rt: Runtime, algorithm: str, key: bytes, secret: bytes) -> bytes:
    if len(secret) < _BLOCK:
        raise InvalidParameterValueException("Unable to parse the initialization vector from encrypted data.")
    return decrypt(rt, algorithm, key, secret[:_BLOCK], secret[_BLOCK:])
