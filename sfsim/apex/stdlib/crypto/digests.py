"""Digests, MACs and random numbers."""

import hashlib
import hmac

from sfsim.apex.registry import apex
from sfsim.apex.runtime.operators import wrap_integer, wrap_long
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.randomness import generator
from sfsim.apex.stdlib.strings.work import charge_for_reading
from sfsim.errors import InvalidParameterValueException, SecurityException

_DIGESTS = {
    "MD5": "md5",
    **dict.fromkeys(("SHA", "SHA1", "SHA-1"), "sha1"),
    **{f"SHA{dash}{bits}": f"sha{bits}" for bits in (256, 384, 512) for dash in ("", "-")},
    **{f"SHA3-{bits}": f"sha3_{bits}" for bits in (256, 384, 512)},
}
_MACS = {f"HMAC{name.upper()}": name for name in ("md5", "sha1", "sha256", "sha384", "sha512")}
_KEY_BYTES_MAX = 4096
_DIGEST_US = 10  # assumed

apex("static Integer Crypto.getRandomInteger()")(lambda rt: wrap_integer(generator(rt).getrandbits(32)))
apex("static Long Crypto.getRandomLong()")(lambda rt: wrap_long(generator(rt).getrandbits(64)))


@apex("static Blob Crypto.generateDigest(String, Blob)", cpu_us=_DIGEST_US)
def generate_digest(rt: Runtime, algorithm: str, data: bytes) -> bytes:
    if algorithm.upper() not in _DIGESTS:
        raise SecurityException(f"{algorithm} MessageDigest not available")
    charge_for_reading(rt, len(data))
    return hashlib.new(_DIGESTS[algorithm.upper()], data, usedforsecurity=False).digest()


@apex("static Blob Crypto.generateMac(String, Blob, Blob)", cpu_us=_DIGEST_US)
def generate_mac(rt: Runtime, algorithm: str, data: bytes, key: bytes) -> bytes:
    if algorithm.upper() not in _MACS:
        raise SecurityException(f"Algorithm {algorithm} not available")
    if not 0 < len(key) <= _KEY_BYTES_MAX:
        raise InvalidParameterValueException(f"Invalid private key. Must be 1 to {_KEY_BYTES_MAX} bytes.")
    charge_for_reading(rt, len(data))
    return hmac.digest(key, data, _MACS[algorithm.upper()])


@apex("static Boolean Crypto.verifyHMac(String, Blob, Blob, Blob)", cpu_us=_DIGEST_US)
def verify_mac(rt: Runtime, algorithm: str, data: bytes, key: bytes, mac: bytes) -> bool:
    return generate_mac(rt, algorithm, data, key) == mac
