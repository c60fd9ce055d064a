"""Keys and certificate authorities. A table's login is a hash of its key, so no other can claim it."""

import hashlib
import os
import ssl
import sys
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from wallwatch_device.errors import UnusableInput
from wallwatch_device.store.private import write_secret

# A Pi with no network time may believe in any date.
_ALWAYS = datetime(1970, 1, 1, tzinfo=UTC), datetime(9999, 12, 31, tzinfo=UTC)
_PEM = serialization.Encoding.PEM
_SERVING = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH])


def new_key() -> str:
    key = ec.generate_private_key(ec.SECP256R1())
    return key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode()


def public_half(key: str) -> str:
    return _as_text(_private(key).public_key())


def login_of(public_key: str) -> str:
    return hashlib.sha256(_as_text(_public(public_key)).encode()).hexdigest()[:20]


def client_context(key: str, certificate: str, trusted: str, check_name: bool) -> ssl.SSLContext:
    """The hall certifies only one server, so under its authority any address will do."""
    context = ssl.create_default_context(cadata=trusted)
    context.check_hostname = check_name
    identify_as(context, key, certificate)
    return context


def identify_as(context: ssl.SSLContext, key: str, chain: str) -> None:
    """`ssl` reads keys only from files. On Linux this one is in memory, so a full disk does no harm."""
    if sys.platform == "linux":
        with os.fdopen(os.memfd_create("identity"), "w") as file:
            print(key + chain, file=file, flush=True)
            context.load_cert_chain(f"/proc/self/fd/{file.fileno()}")
    else:
        with TemporaryDirectory(prefix="wallwatch-") as folder:
            write_secret(path := Path(folder, "identity.pem"), key + chain)
            context.load_cert_chain(path)


def hall_authority(folder: Path) -> "Authority":
    """Its key is a file of its own, so that tables stay joined even if the hall's store is lost."""
    path = folder / "authority.key"
    try:
        if not path.exists():
            write_secret(path, new_key())
        return Authority(path.read_text(), "hall")
    except (OSError, ValueError) as error:
        raise UnusableInput(
            f"{path} cannot be used ({error}). If you delete it, every table must join again."
        ) from None


class Authority:
    def __init__(self, key: str, kind: str, *limits: x509.ExtensionType) -> None:
        self._key = _private(key)
        public = self._key.public_key()
        self.id = login_of(_as_text(public))
        self._name = f"wallwatch {kind} {self.id}"
        signing_only = x509.KeyUsage(False, False, False, False, False, True, False, False, False)
        self.certificate = self._sign(
            self._name, public, x509.BasicConstraints(True, 0), signing_only, *limits
        )

    def certify_client(self, login: str, public_key: str) -> str:
        return self._sign(
            login, _public(public_key), x509.ExtendedKeyUsage([ExtendedKeyUsageOID.CLIENT_AUTH])
        )

    def certify_broker(self, public_key: str) -> str:
        return self._sign("broker", _public(public_key), _SERVING)

    def certify_site(
        self, public_key: str, names: list[x509.GeneralName], valid: tuple[datetime, datetime]
    ) -> str:
        alternatives = x509.SubjectAlternativeName(names)
        return self._sign(
            f"wallwatch site {self.id}", _public(public_key), _SERVING, alternatives, valid=valid
        )

    def _sign(
        self,
        name: str,
        key: ec.EllipticCurvePublicKey,
        *limits: x509.ExtensionType,
        valid: tuple[datetime, datetime] = _ALWAYS,
    ) -> str:
        issuer = x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key())
        builder = (
            x509.CertificateBuilder()
            .issuer_name(_named(self._name))
            .subject_name(_named(name))
            .public_key(key)
            .serial_number(x509.random_serial_number())
            .not_valid_before(valid[0])
            .not_valid_after(valid[1])
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(key), critical=False)
            .add_extension(issuer, critical=False)
        )
        for limit in limits:
            builder = builder.add_extension(limit, not isinstance(limit, x509.SubjectAlternativeName))
        return builder.sign(self._key, hashes.SHA256()).public_bytes(_PEM).decode()


def _named(name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])


def _as_text(key: ec.EllipticCurvePublicKey) -> str:
    return key.public_bytes(_PEM, serialization.PublicFormat.SubjectPublicKeyInfo).decode()


def _private(text: str) -> ec.EllipticCurvePrivateKey:
    if not isinstance(
        key := serialization.load_pem_private_key(text.encode(), None), ec.EllipticCurvePrivateKey
    ):
        raise ValueError("it is not an elliptic-curve key")
    return key


def _public(text: str) -> ec.EllipticCurvePublicKey:
    if not isinstance(key := serialization.load_pem_public_key(text.encode()), ec.EllipticCurvePublicKey):
        raise ValueError("it is not an elliptic-curve key")
    return key
